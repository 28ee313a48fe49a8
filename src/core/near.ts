import { distance } from 'fastest-levenshtein';

/** The candidate that a misspelt word most likely meant. */
function nearest(word: string, candidates: readonly string[]): string | undefined {
  const scored = candidates.map((name) => ({ name, edits: distance(word.toLowerCase(), name.toLowerCase()) }));
  const [best] = scored.sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, word.length / 3) ? best.name : undefined;
}

export function didYouMean(word: string, candidates: readonly string[]): string {
  const match = nearest(word, candidates);
  return match ? ` Did you mean "${match}"?` : '';
}
