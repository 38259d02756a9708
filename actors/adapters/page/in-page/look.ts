/** The computed styles that decide an element's visibility. Each read is slow, so a tree walk reads them once. */
export class Look {
  readonly display: string;
  readonly isInline: boolean;
  readonly isShown: boolean;
  /** `overflowY` is enough: an element that clips horizontally also clips vertically. */
  readonly clips: boolean;

  constructor(
    readonly tag: string,
    readonly style: CSSStyleDeclaration,
  ) {
    this.display = style.display;
    this.isInline = this.display === 'inline' || this.display === 'contents';
    this.isShown = style.visibility === 'visible';
    this.clips = style.overflowY !== 'visible';
  }
}
