import * as z from 'zod';

/** A user or client in the settings. Spelt otherwise it would match nobody, and its budget or rule never apply. */
export const callerName = z.string().regex(/^[^A-Z]+$/, 'Names of users and clients are in small letters');
