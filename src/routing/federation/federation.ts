import { randomUUID } from 'node:crypto';
import { OWNER } from '../../core/caller.ts';
import { GatewayError, messageOf } from '../../core/errors.ts';
import type { FederationReport, FederationView } from '../contract.ts';
import type { RoutingHost } from '../host.ts';
import type { Evidence } from '../learner/evidence.ts';
import type { HearsayOf } from '../learner/learner.ts';
import { DAY, SECOND } from '../time.ts';
import { INGEST_PATH, openReport, SIGNATURE_HEADER, sign } from './report.ts';
import { hearsayFrom, loadPublicNames, totalsOf } from './totals.ts';

export interface Federation {
  /** Resolves to whether the report was news: a repeat, an older one or our own changes nothing. */
  ingest(body: string, signature: string): Promise<boolean>;
  listen(): Promise<HearsayOf>;
  send(evidence: Evidence): Promise<void>;
  view(evidence: Evidence): Promise<FederationView>;
}

const REPORT_LIFETIME = 7 * DAY;
const MAX_PEERS = 32;
const SEND_TIMEOUT = 10 * SECOND;

export function createFederation(host: RoutingHost): Federation {
  const identity = host.storage.state.collection<string>('federation');
  const inbox = host.storage.state.collection<FederationReport>('federation-reports');
  const deliveries = new Map<string, Omit<FederationView['peers'][number], 'url'>>();

  function activeSecret(): string | undefined {
    const { enabled, secret } = host.settings().federation;
    return enabled ? secret : undefined;
  }

  async function ownName(): Promise<string> {
    return (await identity.get(OWNER, 'sender')) ?? identity.update(OWNER, 'sender', (name) => name ?? randomUUID());
  }

  async function reportOn(evidence: Evidence): Promise<FederationReport> {
    const totals = evidence.size ? totalsOf(evidence, await loadPublicNames()) : [];
    return { version: 1, sender: await ownName(), time: host.now(), totals };
  }

  /** Newest first. */
  async function stored(): Promise<FederationReport[]> {
    return (await inbox.list(OWNER)).map(({ value }) => value).sort((a, b) => b.time - a.time);
  }

  async function received(): Promise<FederationReport[]> {
    return (await stored()).filter(({ time }) => time > host.now() - REPORT_LIFETIME);
  }

  async function deliver(url: string, body: string, secret: string): Promise<void> {
    try {
      const response = await fetch(url.replace(/\/+$/, '') + INGEST_PATH, {
        method: 'POST',
        headers: { 'content-type': 'application/json', [SIGNATURE_HEADER]: sign(body, secret) },
        body,
        redirect: 'error',
        signal: AbortSignal.timeout(SEND_TIMEOUT),
      });
      await response.body?.cancel();
      if (!response.ok) throw new Error(refusalOf(response.status));
      deliveries.set(url, { sentAt: host.now() });
    } catch (error) {
      const problem = messageOf(error instanceof Error && error.cause ? error.cause : error);
      deliveries.set(url, { ...deliveries.get(url), problem });
      host.log('warn', `The report to ${new URL(url).host} was not delivered: ${problem}`);
    }
  }

  return {
    async ingest(body, signature) {
      const secret = activeSecret();
      if (!secret) throw new GatewayError('not_found', 'Federation is off on this gateway.');
      const report = openReport(body, signature, secret, host.now());
      if (report.sender === (await ownName())) return false;
      const kept = await inbox.update(OWNER, report.sender, (last) =>
        last && last.time >= report.time ? last : report,
      );
      for (const { sender } of (await stored()).slice(MAX_PEERS)) await inbox.update(OWNER, sender, () => undefined);
      return kept === report;
    },
    async listen() {
      const reports = activeSecret() ? await received() : [];
      if (!reports.length) return () => undefined;
      const hearsay = hearsayFrom(reports, await loadPublicNames());
      return (task, target) => (activeSecret() ? hearsay(task, target) : undefined);
    },
    async send(evidence) {
      const secret = activeSecret();
      if (!secret) return;
      const body = JSON.stringify(await reportOn(evidence));
      await Promise.all(host.settings().federation.peers.map((url) => deliver(url, body, secret)));
    },
    async view(evidence) {
      const { enabled, peers } = host.settings().federation;
      return {
        enabled,
        report: await reportOn(evidence),
        peers: peers.map((url) => ({ url, ...deliveries.get(url) })),
        received: await received(),
      };
    },
  };
}

function refusalOf(status: number): string {
  if (status === 401) return 'The peer has another federation.secret.';
  if (status === 404) return 'The peer has federation off, or is not a gateway.';
  return `The peer answered with status ${status}.`;
}
