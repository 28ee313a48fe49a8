import { eachMatch } from './pii/finding.ts';

const SCHEME = '(?:[a-z]:\\/\\/|https?:|mailto:|www\\.)';
/** Everything that a Markdown or HTML renderer may turn into a link or an image. */
const LINK = new RegExp(
  [
    '\\][(:]\\s{0,40}(?:<[^>\\n]*|\\S*)',
    '(?:\\b(?:src|srcset|href|action|poster|background)\\s{0,40}=|url\\()\\s{0,40}(?:"[^"]*|\'[^\']*|[^\\s>]*)',
    `"[a-z+]{0,20}${SCHEME}[^\\s"]*`,
    `'[a-z+]{0,20}${SCHEME}[^\\s']*`,
    `${SCHEME}\\S*`,
  ].join('|'),
  'gi',
);
const OPENING = /^(?:\][(:]|\w+\s*=|url\()?\s*["'<]?/i;
const AUTHORITY = /^(?:[a-z][a-z\d+.:-]*:[/\\]*|[/\\]{2,}|(?=www\.))([^/\\?#\s"'`)>]*)/i;
const LONGEST_HEAD = 1024;

/** How far behind a value the host of its link may stand. */
export const LINK_REACH = 300;

/** Stands in for a value inside a link, so that its own characters cannot end the link or pose as a host. */
export const MASK = '\ue000';

export interface Link {
  /** Undefined where the link is disguised, or the value is part of the host's name. */
  readonly host?: string;
}

/** Follows a text as it grows, in time linear to its length. */
export interface LinkTracker {
  add(text: string): void;
  /** The link that a value would be part of if it came next, followed by `after`. A relative one leads nowhere. */
  linkAround(after: string): Link | undefined;
}

export function createLinkTracker(): LinkTracker {
  let tail = '';
  return {
    add(text) {
      tail += text;
    },
    linkAround(after) {
      let open = '';
      eachMatch(LINK, tail + MASK, ({ 0: link, index }) => {
        if (index + link.length > tail.length) open = link.slice(0, -1);
      });
      tail = open ? open.slice(0, LONGEST_HEAD) : tail.slice(-64);
      return open ? linkTo(`${tail}${MASK}${after}`.replace(OPENING, '')) : undefined;
    },
  };
}

function linkTo(target: string): Link | undefined {
  const authority = AUTHORITY.exec(target)?.[1];
  if (authority === undefined) {
    // Entities, escapes and line breaks can spell a scheme, and brackets can hold the real link.
    return /&#?\w+;|\\|\/\/|\]\(|:/.test(target.slice(0, target.indexOf(MASK))) ? {} : undefined;
  }
  const host = authority.slice(authority.lastIndexOf('@') + 1).replace(/:\d*$|[.,;]+$/, '');
  const holdsAnotherLink = /\]\(|<\w/.test(target.slice(0, target.indexOf(MASK)));
  return host && !host.includes(MASK) && !holdsAnotherLink ? { host: host.toLowerCase() } : {};
}

/** Whether the value came in a link to this very host. */
export function cameWith({ hosts }: { readonly hosts?: ReadonlySet<string> }, { host }: Link): boolean {
  return host !== undefined && hosts?.has(host) === true;
}
