import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from './components/button.tsx';
import { Choices, Form, Input } from './components/form.tsx';
import { Icon } from './components/icon.tsx';
import { Notice } from './components/layout.tsx';
import { session, signInWithPassword, signInWithToken } from './data/session.ts';
import { useTask } from './data/task.ts';

const METHODS = { token: 'With a token', password: 'With a password' };

export function Login({ problem }: { problem: string }): JSX.Element {
  const [method, setMethod] = useState<keyof typeof METHODS>('token');
  const [username, setUsername] = useState('');
  const [secret, setSecret] = useState('');
  const task = useTask();

  function signIn(): void {
    session.set({ problem: '' });
    task.start(() =>
      method === 'token' ? signInWithToken(secret.trim()) : signInWithPassword(username.trim(), secret),
    );
  }
  function choose(next: typeof method): void {
    setMethod(next);
    setSecret('');
    task.stop();
  }

  return (
    <main class="login">
      <Form class="stack card" onSubmit={signIn}>
        <Icon name="radio-tower" tone="info" />
        <h1>Sign in to LLM Gateway</h1>
        <Choices label="How to sign in" options={METHODS} value={method} onChange={choose} />
        {method === 'password' && (
          <Input label="User name" autocomplete="username" required value={username} onChange={setUsername} />
        )}
        <Input
          label={method === 'token' ? 'Token' : 'Password'}
          type="password"
          autocomplete={method === 'token' ? 'off' : 'current-password'}
          required
          value={secret}
          onChange={setSecret}
        />
        <Notice tone="bad">{task.error ?? problem}</Notice>
        <Button kind="primary" label="Sign in" disabled={task.running} />
        <p class="muted">
          <code>{method === 'token' ? 'llm-gateway token' : 'llm-gateway user add'}</code>{' '}
          {method === 'token' ? 'prints yours.' : 'makes an account.'}
        </p>
      </Form>
    </main>
  );
}
