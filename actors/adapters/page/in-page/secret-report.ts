/** The function that CDP adds to the isolated world, through which a document reports to the host without being asked. */
export const SECRET_BINDING = 'portholeSecret';

/** The mask has a fixed length, so that it does not reveal the secret's. */
export const MASK = '••••••••';

/** A shorter value would be found all over a page by chance. */
export const MIN_RECOGNISED_CHARS = 4;

/** `entered` follows every key in a secret field. `held` is a field's value that no agent typed, however it got there. */
export type SecretReport =
  { kind: 'entered' | 'held'; field: string; value: string } | { kind: 'copied'; value: string };

/** Pages regroup a card number or a code with spaces and dashes, so values are compared without them. */
export const ungrouped = (text: string): string => text.replace(/[\s-]/g, '');
