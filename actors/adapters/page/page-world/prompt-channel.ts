// The main world's way to the host: events that in-page/prompt-watch.ts relays. They are dispatched on
// `performance`, because `document.open()` removes every listener from the window.
import type { PromptFeature } from '../../../../protocol/prompts.ts';

export interface PromptReport {
  feature: PromptFeature;
  url?: string;
  /** The call waits for the host's answer. */
  isHeld?: boolean;
  /** `barred`: the document may not have the permission, whatever the person says. */
  standing?: 'granted' | 'barred';
  /** The text of a notification that the page shows. */
  shown?: string;
}

export interface PromptChannel {
  report(report: PromptReport): void;
  /** Resolves to whether the browser's own method should now be called. */
  ask(report: PromptReport): Promise<boolean>;
}

export function promptChannel(channel: string): PromptChannel {
  // Taken before the page's scripts run, which could otherwise replace them and learn the channel's name.
  const [dispatch, listen, Report] = [
    performance.dispatchEvent.bind(performance),
    performance.addEventListener.bind(performance),
    CustomEvent,
  ];
  const { stringify } = JSON;
  const asking = new Map<PromptFeature, Promise<boolean>>();
  /** The relay cancels the event, so false means that nothing listens. */
  const send = (report: PromptReport) =>
    !dispatch(new Report(channel, { detail: stringify(report), cancelable: true }));
  return {
    report: send,
    ask(report) {
      const { feature } = report;
      const answer =
        asking.get(feature) ??
        new Promise<boolean>((resolve) => {
          if (!send({ ...report, isHeld: true })) return resolve(true);
          const answered = (event: Event) => resolve(event instanceof Report && event.detail === true);
          listen(`${channel} ${feature}`, answered, { once: true });
        }).finally(() => asking.delete(feature));
      asking.set(feature, answer);
      return answer;
    },
  };
}
