import type { CallSummary } from '../../src/core/call.ts';
import type { Status } from './icon.tsx';

export const CALL_STATUS: Readonly<Record<CallSummary['status'], Status>> = {
  ok: { icon: 'pass', tone: 'good', text: 'Answered' },
  error: { icon: 'error', tone: 'bad', text: 'Failed' },
  blocked: { icon: 'circle-slash', tone: 'warning', text: 'Blocked' },
  cancelled: { icon: 'stop-circle', tone: 'muted', text: 'Cancelled' },
};
