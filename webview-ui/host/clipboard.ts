export async function copyText(text: string): Promise<void> {
  if (!isSecureContext) throw new Error('Browsers let a page copy only over HTTPS or on localhost. Select the text.');
  await navigator.clipboard.writeText(text);
}
