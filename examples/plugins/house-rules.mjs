// Keeps documents that are marked as confidential away from every model, and adds the team's rules to each chat.

const RULES = 'Write British English. Prefer the standard library to a new dependency.';
const MARKING = /\bSTRICTLY CONFIDENTIAL\b/;

/** @type {import('adaptive-llm-gateway').PreHook} */
export function pre({ request, operation, entry }) {
  if (MARKING.test(JSON.stringify(request.messages))) return { refuse: 'It holds a document marked as confidential.' };
  // A replay repeats a stored call, which has the rules already.
  if (operation !== 'chat' || entry === 'replay') return;
  const rules = {
    role: /** @type {const} */ ('system'),
    parts: [{ type: /** @type {const} */ ('text'), text: RULES }],
  };
  return { request: { ...request, system: [...request.system, rules] } };
}
