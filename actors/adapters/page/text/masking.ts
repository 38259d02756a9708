const MASKED = '[masked]';

const SECRET_WORDS = 'pass(?:word|wd|phrase|code)|pwd|secret|token|api[-_]?key|credential|authorization|cookie|cvv|cvc';
const SECRET_NAME = `(?:[\\w.\\[\\]%-]{0,60}(?:${SECRET_WORDS})(?!s\\b)[\\w\\]%-]{0,30}|pass|pw|pin|otp|jwt|session_?id)`;

const SECRET_HEADER = new RegExp(`${SECRET_WORDS}|auth(?!ority|enticate)|session|signature`, 'i');
const IN_JSON = new RegExp(`("${SECRET_NAME}"\\s*:\\s*)(?:"(?:[^"\\\\]|\\\\.)*"?|\\d+)`, 'gi');
const IN_FORM = new RegExp(`((?:^|[?&#])${SECRET_NAME}=)[^&#\\s]+`, 'gi');
const IN_MULTIPART = new RegExp(`(name="${SECRET_NAME}"\\r\\n\\r\\n)[^\\r]*`, 'gi');

export const maskUrl = (url: string): string =>
  url.replace(/^(\w+:\/\/[^/:@]*:)[^/@]*@/, `$1${MASKED}@`).replace(IN_FORM, `$1${MASKED}`);

export const maskHeader = (name: string, value: string): string =>
  SECRET_HEADER.test(name) && !/^access-control-/i.test(name) ? MASKED : maskUrl(value);

/** Masks the fields whose names say that they hold a credential, in JSON, form and multipart bodies. */
export const maskBody = (body: string): string =>
  body.replace(IN_JSON, `$1"${MASKED}"`).replace(IN_FORM, `$1${MASKED}`).replace(IN_MULTIPART, `$1${MASKED}`);
