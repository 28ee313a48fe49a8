import type { CallRecord } from '../../src/core/call.ts';
import { type Resource, useResource } from './live.ts';

export function callPath(id: string): string {
  return `/api/dashboard/calls/${encodeURIComponent(id)}`;
}

export function useCall(id: string): Resource<CallRecord> {
  return useResource(callPath(id), ['history']);
}
