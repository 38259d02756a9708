// The report's only script: it keeps the video and the steps in step, and enlarges pictures.

/** A seek to a clip's very start can land on the frame before it. */
const INTO_CLIP_SECONDS = 0.02;
/** The list follows the video, except while the reader is scrolling it. */
const READING_MS = 3_000;

for (const time of document.querySelectorAll('time'))
  time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function enlargePictures(dialog: HTMLDialogElement): void {
  dialog.addEventListener('click', () => dialog.close());
  for (const image of document.querySelectorAll<HTMLImageElement>('.picture img'))
    image.parentElement?.addEventListener('click', () => {
      dialog.querySelector('img')?.remove();
      dialog.querySelector('p')?.replaceChildren(image.alt);
      dialog.append(image.cloneNode());
      dialog.showModal();
    });
}

function followVideo(video: HTMLVideoElement, base64: string): void {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index += 1) bytes[index] = binary.charCodeAt(index);
  video.src = URL.createObjectURL(new Blob([bytes], { type: 'video/webm' }));

  const steps = [...document.querySelectorAll<HTMLElement>('[data-at]')];
  const startOf = (step: HTMLElement) => Number(step.dataset.at);
  let readAt = -Infinity;
  for (const type of ['wheel', 'touchmove', 'keydown'])
    addEventListener(type, () => (readAt = performance.now()), { passive: true });

  let current: HTMLElement | undefined;
  const highlight = () => {
    const step = steps.findLast((each) => startOf(each) <= video.currentTime);
    if (step === current) return;
    current?.removeAttribute('aria-current');
    step?.setAttribute('aria-current', 'step');
    if (current && performance.now() - readAt > READING_MS) step?.scrollIntoView({ block: 'nearest' });
    current = step;
  };
  for (const type of ['timeupdate', 'seeking', 'loadeddata']) video.addEventListener(type, highlight);

  for (const step of steps)
    step.addEventListener('click', ({ target }) => {
      const isSelecting =
        getSelection()?.isCollapsed === false && target instanceof Element && !target.closest('.seek');
      if (isSelecting || (target instanceof Element && target.closest('.picture'))) return;
      video.currentTime = startOf(step) + INTO_CLIP_SECONDS;
      void video.play();
    });
}

const [dialog, video] = [document.querySelector('dialog'), document.querySelector('video')];
if (dialog) enlargePictures(dialog);
if (video) followVideo(video, document.querySelector('script[type="video/webm"]')?.textContent ?? '');

export {};
