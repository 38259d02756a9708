/** What decides whether and how an element shows. Each read of a computed style is slow, so a walk reads these once. */
export class Look {
  readonly display: string;
  readonly isInline: boolean;
  readonly isShown: boolean;
  /** One that scrolls sideways clips its height too. */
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
