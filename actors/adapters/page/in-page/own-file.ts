/** Fetches the file that this document shows, from the cache if it is there, as base64. Null if it is too large. */
export async function readOwnFile(maxBytes: number): Promise<string | null> {
  const response = await fetch(location.href, { cache: 'force-cache' });
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  const blob = await response.blob();
  if (blob.size > maxBytes) return null;
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((resolve) => (reader.onloadend = resolve));
  return typeof reader.result === 'string' ? reader.result.replace(/^[^,]*,/, '') : null;
}
