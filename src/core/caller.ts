/** The user who runs the gateway, and the only one whom subscription bridges serve. */
export const OWNER = 'owner';

/** Who is calling, as their token says. */
export interface Caller {
  readonly user: string;
  /** The connected client's name, such as `cline`; for a person's own token, their user name. */
  readonly name: string;
  /** An admin sees and changes everything, a member sees what is theirs, and a client only makes calls. */
  readonly role: 'admin' | 'member' | 'client';
}

export const OWNER_CALLER: Caller = { user: OWNER, name: OWNER, role: 'admin' };

/** Tells apart two users' clients of the same name. */
export function callerKey({ user, name }: Pick<Caller, 'user' | 'name'>): string {
  return `${user}/${name}`;
}

/** Whose data a caller may see: their own or, for an admin, everyone's. */
export function scopeOf({ role, user }: Caller): string | undefined {
  return role === 'admin' ? undefined : user;
}

/** Whether a caller may see figures that add up everybody's calls, such as quota and metrics. */
export function seesWholeGateway({ role, user }: Caller): boolean {
  return role === 'admin' || user === OWNER;
}

interface Defaults {
  readonly defaultModel: string;
  readonly clientModels: Readonly<Record<string, string>>;
}

/** What the model name `default` stands for in a client's calls. */
export function defaultModelOf({ defaultModel, clientModels }: Defaults, client: string): string {
  return (Object.hasOwn(clientModels, client) && clientModels[client]) || defaultModel;
}
