import type { ComponentChildren, InputHTMLAttributes, JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { ModelsView } from '../../src/server/api.ts';
import { chatModels } from '../data/models.ts';

/** Ctrl+Enter or Cmd+Enter submits it from any field. */
export function Form(props: { onSubmit: () => void; class?: string; children: ComponentChildren }): JSX.Element {
  return (
    <form
      class={props.class ?? 'stack'}
      onSubmit={(event) => {
        event.preventDefault();
        props.onSubmit();
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.querySelector<HTMLElement>('[type=submit]')?.click();
      }}
    >
      {props.children}
    </form>
  );
}

interface ControlProps<Value = string> {
  readonly label: string;
  /** The label is for screen readers alone. */
  readonly bare?: boolean;
  readonly value: Value;
  readonly onChange: (value: Value) => void;
}

function Field(props: Pick<ControlProps, 'label' | 'bare'> & { children: (id: string) => JSX.Element }): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={props.bare ? 'unseen' : undefined}>
        {props.label}
      </label>
      {props.children(id)}
    </div>
  );
}

interface InputProps extends Pick<ControlProps, 'label' | 'bare'>, Partial<Pick<ControlProps, 'value' | 'onChange'>> {
  readonly type?: 'text' | 'password' | 'number' | 'search' | 'date';
  readonly name?: string;
  readonly defaultValue?: string | number;
  readonly placeholder?: string;
  readonly autocomplete?: string;
  readonly required?: boolean;
  readonly min?: number;
  readonly max?: number;
  readonly step?: 'any';
}

export function Input({ label, bare, onChange, ...attributes }: InputProps): JSX.Element {
  return (
    <Field label={label} bare={bare}>
      {(id) => (
        <input
          id={id}
          {...(attributes as InputHTMLAttributes<HTMLInputElement>)}
          onInput={(event) => onChange?.(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

export function TextArea(props: ControlProps & { placeholder?: string; required?: boolean }): JSX.Element {
  const { label, bare, onChange, ...attributes } = props;
  return (
    <Field label={label} bare={bare}>
      {(id) => <textarea id={id} {...attributes} onInput={(event) => onChange(event.currentTarget.value)} />}
    </Field>
  );
}

type SelectProps = Pick<InputProps, 'label' | 'bare' | 'name' | 'value' | 'onChange'> & { children: ComponentChildren };

export function Select({ label, bare, onChange, children, ...attributes }: SelectProps): JSX.Element {
  return (
    <Field label={label} bare={bare}>
      {(id) => (
        <select id={id} {...attributes} onChange={(event) => onChange?.(event.currentTarget.value)}>
          {children}
        </select>
      )}
    </Field>
  );
}

export function Options({
  of,
  text = String,
}: {
  of: readonly string[];
  text?: (value: string) => string;
}): JSX.Element {
  return (
    <>
      {of.map((value) => (
        <option key={value} value={value}>
          {text(value)}
        </option>
      ))}
    </>
  );
}

/** Every chat model by provider, after `extra` names such as `auto`. */
export function ModelSelect(props: ControlProps & { models: ModelsView; extra?: readonly string[] }): JSX.Element {
  const { models, extra = [], ...control } = props;
  const groups = models.providers
    .map((provider) => ({ ...provider, ids: chatModels(provider).map(({ id }) => id) }))
    .filter(({ ids }) => ids.length);
  const listed = groups.some(({ ids }) => ids.includes(control.value));
  return (
    <Select {...control}>
      <Options of={[...new Set(listed ? extra : [...extra, control.value])]} />
      {groups.map(({ name, display, ids }) => (
        <optgroup key={name} label={display}>
          <Options of={ids} />
        </optgroup>
      ))}
    </Select>
  );
}

export function Checkbox({ label, value, onChange }: ControlProps<boolean>): JSX.Element {
  return (
    <label class="checkbox">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

/** A few exclusive choices in a row. They are radio buttons, so the arrow keys move among them. */
export function Choices<Value extends string>(
  props: ControlProps<Value> & { options: Readonly<Record<Value, string>> },
): JSX.Element {
  const name = useId();
  return (
    <div class="choices" role="radiogroup" aria-label={props.label}>
      {(Object.entries(props.options) as [Value, string][]).map(([value, text]) => (
        <label key={value}>
          <input type="radio" name={name} checked={value === props.value} onChange={() => props.onChange(value)} />
          {text}
        </label>
      ))}
    </div>
  );
}
