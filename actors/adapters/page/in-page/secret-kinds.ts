// Recognises the fields that take a password, a card's details or a one-time code.
import { ariaLabelsOf, labelsOf } from './labels.ts';
import { attributeOf } from './tree.ts';

const SECRET_AUTOCOMPLETE = /(-password|one-time-code|cc-(number|csc|exp(-month|-year)?))\b/i;
const PLAIN_AUTOCOMPLETE = /(name|email|postal-code|tel|cc-type)$/i;
const NAMEABLE_TYPES = new Set(['text', 'tel', 'number', 'month', 'hidden']);

const anyOf = (...phrases: string[]) => new RegExp(`\\b(${phrases.join('|')})\\b`);

const PASSWORD = anyOf('pass ?(word|wd|phrase|code)|pwd?|^pass$|pin|passwort|kennwort|mot de passe|contraseña|senha');
const CARD_NUMBER = anyOf('(card|cc) ?(number|num|no)|(credit|debit) ?card|kartennummer');
const CARD_DETAIL = anyOf('cv[vc]|csc|security code|card (code|verification)|(card|cc) ?exp\\w*|^mm yy(yy)?$');
const CODE = anyOf(
  't?otp|mfa|2 fa|two factor|one time|\\d digit code',
  '(verification|authentication|authenticator|auth|sms|login|sign in|recovery|backup) code',
);
/** A passport has an expiry too, so these words count only beside a card number. */
const EXPIRY = anyOf('exp(iry|ires|iration)?|valid (thru|until)');
/** As in "Name on credit card" or "Password hint". */
const ABOUT_A_SECRET = anyOf('name|holder|hint|search|length|type|e ?mail|phone|amount');
const BOX_NAME = anyOf('digit|code|character|t?otp|pin');

const [MIN_BOXES, MAX_BOXES] = [4, 8];
const MAX_BOX_WIDTH = 80;
const MAX_BOX_DEPTH = 4;
/** A page with more single-character inputs than two codes have is a puzzle or a grid. */
const MAX_BOXES_IN_PAGE = 2 * MAX_BOXES;
const MAX_NEIGHBOURS = 100;
const MAX_NAME_CHARS = 80;

const rootOf = (field: Element) => {
  const root = field.getRootNode();
  return root instanceof ShadowRoot ? root : document;
};

/** Each of the field's names and labels, as lower-case words: `cardNumber` and `card_number` become "card number". */
function namesOf(field: Element): string[] {
  const labels = [...labelsOf(field), ...ariaLabelsOf(field)];
  return [
    ...['name', 'id', 'aria-label', 'placeholder'].map((name) => attributeOf(field, name)),
    ...labels.map((label) => label.textContent),
  ].map((name) => {
    const words = (name ?? '')
      .trim()
      .slice(0, MAX_NAME_CHARS)
      .match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+/gu);
    return words?.join(' ').toLowerCase() ?? '';
  });
}

const isNamed = (field: Element, ...kinds: RegExp[]) =>
  namesOf(field).some((name) => kinds.some((kind) => kind.test(name)) && !ABOUT_A_SECRET.test(name));

const autocompleteOf = (field: Element) => attributeOf(field, 'autocomplete') ?? '';

function isBesideCardNumber(field: HTMLInputElement): boolean {
  const inputs = [...rootOf(field).querySelectorAll('input')].slice(0, MAX_NEIGHBOURS);
  return inputs.some((input) => autocompleteOf(input).includes('cc-number') || isNamed(input, CARD_NUMBER));
}

/** The inputs over which a code is split, one character each, if this is one of them. */
export function boxesWith(field: Element): HTMLInputElement[] | undefined {
  const isBox = (input: HTMLInputElement) =>
    (input.type === 'password' || NAMEABLE_TYPES.has(input.type)) &&
    (input.maxLength === 1 || (input.value.length <= 1 && input.offsetWidth > 0 && input.offsetWidth <= MAX_BOX_WIDTH));
  if (!(field instanceof HTMLInputElement) || !isBox(field)) return undefined;
  let boxes = [field];
  let around: ParentNode | null = field.parentNode;
  for (let depth = 0; around && depth < MAX_BOX_DEPTH && boxes.length < MIN_BOXES; depth += 1) {
    boxes = [...around.querySelectorAll('input')].filter(isBox);
    around = around.parentNode;
  }
  if (boxes.length < MIN_BOXES || boxes.length > MAX_BOXES) return undefined;
  const isCalledCode = (box: Element) => SECRET_AUTOCOMPLETE.test(autocompleteOf(box)) || isNamed(box, BOX_NAME);
  const isLoneRow =
    boxes.every(({ maxLength }) => maxLength === 1) &&
    rootOf(field).querySelectorAll('input[maxlength="1"]').length <= MAX_BOXES_IN_PAGE;
  return isLoneRow || boxes.some(isCalledCode) ? boxes : undefined;
}

/** Whether the field's present type, style or names make it secret. */
export function looksSecret(field: Element): boolean {
  const isInput = field instanceof HTMLInputElement;
  if ((isInput && field.type === 'password') || SECRET_AUTOCOMPLETE.test(autocompleteOf(field))) return true;
  if (/disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security'))) return true;
  if (!isInput || !NAMEABLE_TYPES.has(field.type) || PLAIN_AUTOCOMPLETE.test(autocompleteOf(field))) return false;
  return (
    isNamed(field, PASSWORD, CARD_NUMBER, CARD_DETAIL, CODE) ||
    (isNamed(field, EXPIRY) && isBesideCardNumber(field)) ||
    boxesWith(field) !== undefined
  );
}
