// Which names of parameters, fields and headers say that their value is a credential.

/** These count anywhere in a name. */
const CREDENTIAL =
  /(?:pass(?:word|wd|phrase|code)|secret|token|credentials?|sess(?:ion)? ?id|(?:api|access|private|signing) ?key)\b|\b(?:pwd|cvv|cvc|t?otp|jwt)\b/;

/** These count only at the end of a name: `user_pass`, but not `pass_rate`. */
const CREDENTIAL_AT_END =
  /\b(?:pass|pw|pin|csc|csrf|xsrf|cookie|authorization|code verifier|client assertion|saml ?response|(?:card|cc) ?(?:number|num|no)|(?:security|verification|recovery|auth|authorization|mfa|otp|pin) code)$/;

/** A name that ends in one of these is about a credential, and does not hold one. */
const ABOUT =
  / (?:count|type|length|size|limit|usage|name|label|field|input|form|url|uri|endpoint|expiry|expires|expiration|ttl|at|in|required|enabled|policy|strength|error|status)$/;

const PLURAL = /(?:token|password|secret|cookie|api ?key|(?:recovery|backup) code)s$/;
const AMBIGUOUS = /\b(?:auth|session|sid|sig|signature|hmac)$/;

/**
 * What is secret under a name: `any` value; all `butNumbers`, as `max_tokens: 5` is a count; or only `text`, as a
 * `session` that is an object describes one.
 */
export type Secrecy = 'any' | 'butNumbers' | 'text';

export function secrecyOf(name: string): Secrecy | undefined {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim();
  if (ABOUT.test(words)) return undefined;
  if (CREDENTIAL.test(words) || CREDENTIAL_AT_END.test(words)) return 'any';
  if (PLURAL.test(words)) return 'butNumbers';
  return AMBIGUOUS.test(words) ? 'text' : undefined;
}
