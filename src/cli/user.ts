import { type Flags, withGateway } from './gateway.ts';
import { askPassword } from './prompt.ts';

const USERS = '/api/dashboard/users';
const pathOf = (name: string): string => `${USERS}/${encodeURIComponent(name)}`;

export async function addUser(
  username: string,
  flags: Flags & { readonly role: string; readonly reclaim?: boolean },
): Promise<void> {
  const { role, reclaim } = flags;
  const password = await askPassword();
  await withGateway(flags, (client) => client.json('POST', USERS, { username, password, role, reclaim }));
  console.log(`Added ${username} as ${role}.`);
}

export async function removeUser(username: string, flags: Flags): Promise<void> {
  await withGateway(flags, (client) => client.json('DELETE', pathOf(username)));
  console.log(`Removed ${username} and revoked their tokens. Their history stays.`);
}

export async function changePassword(username: string, flags: Flags): Promise<void> {
  const password = await askPassword();
  await withGateway(flags, (client) => client.json('PUT', `${pathOf(username)}/password`, { password }));
  console.log(`Changed the password of ${username} and ended their sessions.`);
}

export async function listUsers(flags: Flags): Promise<void> {
  const { users } = await withGateway(flags, (client) =>
    client.json<{ users: { username: string; role: string }[] }>('GET', USERS),
  );
  for (const { username, role } of users) console.log(`${username}\t${role}`);
}
