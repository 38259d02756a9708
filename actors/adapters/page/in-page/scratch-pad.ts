// Runs in the blank tab through which the browser's clipboard is read and written.

export function open(text: string): void {
  const pad = document.body.appendChild(document.createElement('textarea'));
  pad.addEventListener('copy', (event) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  });
  pad.focus();
}

export const pasted = (): string => document.querySelector('textarea')?.value ?? '';
