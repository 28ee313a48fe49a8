import * as z from 'zod';
import type { Users } from '../users.ts';
import { type Tool, tool } from './tool.ts';

/** The only tool that needs no token. */
export function loginTool(users: Users): Tool {
  return tool({
    name: 'authenticate_user',
    title: 'Log in',
    description: 'Exchanges a user name and password for a session token, to send as "Authorization: Bearer".',
    effect: 'write',
    input: z.strictObject({ username: z.string().min(1).max(100), password: z.string().max(1024) }),
    output: z.object({ sessionToken: z.string(), expiresAt: z.string() }),
    run: ({ username, password }, { address }) => users.logIn(username, password, address),
  });
}
