import { errorMessageOf } from '../common/format.ts';
import type { Shell } from '../common/shell.ts';

export const canShare = ({ gateway }: Shell): boolean => /^https?:/.test(gateway.tab?.url ?? '');

/** Opens the system's share sheet, or copies the link. */
export async function share({ gateway: { tab }, notices }: Shell): Promise<void> {
  if (!tab) return;
  const { title, url } = tab;
  if (!('share' in navigator)) return notices.copy(url, 'Link copied');
  try {
    await navigator.share({ title, url });
  } catch (error) {
    const isCancelled = error instanceof DOMException && error.name === 'AbortError';
    if (!isCancelled) await notices.copy(url, `Link copied, as it could not be shared: ${errorMessageOf(error)}`);
  }
}
