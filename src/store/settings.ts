import * as z from 'zod';

export const storeSettings = z
  .strictObject({
    keepDays: z.number().positive().default(90).meta({ description: 'Calls older than this are deleted.' }),
    keepMegabytes: z
      .number()
      .positive()
      .default(2048)
      .meta({ description: 'The oldest calls are deleted while the history is larger than this.' }),
    databaseUrl: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'Expected a PostgreSQL address, such as postgres://user:password@host/database')
      .optional()
      .meta({
        description: 'Keeps history, state and cache in PostgreSQL, shared among gateways. Read at start.',
        env: 'DATABASE_URL',
        secret: true,
      }),
  })
  .prefault({});

export type StoreSettings = z.output<typeof storeSettings>;

export function keepBytes({ keepMegabytes }: StoreSettings): number {
  return keepMegabytes * 2 ** 20;
}
