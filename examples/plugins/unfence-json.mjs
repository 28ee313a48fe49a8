// Small models often wrap JSON in a Markdown fence. When JSON was asked for, this takes the fence off.

/** @type {import('adaptive-llm-gateway').PostHook} */
export function post({ request, answer }) {
  const fenced = /^```(?:json)?\n(.*)\n```$/s.exec(answer.text.trim());
  if (request.format && fenced?.[1]) return { text: fenced[1] };
}
