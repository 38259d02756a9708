const NO_LEASES = 'An idle browser has no leases to drop.';
const HOLDERS_ASK_AGAIN =
  'Only calls and panels hold a browser that is starting. Each hears of the loss, and then takes its lease again or releases it.';
const ENDED_ALREADY =
  'The handoff has been taken out of the attention chart before this event is sent, so the answer has no listener.';

/** The mutants that no agent or person could tell from the real charts, each with the reason why. */
export const HARMLESS: Record<string, string> = {
  'pool.empty: entry / forgetSpare':
    'Only `stocked` acts on the id, and it names a new spare first. A later host would sweep a browser that it sweeps anyway.',
  'vm.running.idle: after destroyAfter / dropLeases': NO_LEASES,
  'vm.running.idle: detach.requested / dropLeases': NO_LEASES,
  'vm.starting: destroy.requested / dropLeases': HOLDERS_ASK_AGAIN,
  'vm.starting: profile.changed / dropLeases': HOLDERS_ASK_AGAIN,
  'tab.open.calls: call.queued (2) / admit':
    "A call that needs no turn is in no queue that its end must free, and its work ends with the call's own deadline.",
  'tab.open.calls.idle: call.queued':
    'This is a shortcut. Without it, the call is queued and started in the same step.',
  'tab.open.calls.yielding: after patience / dequeue':
    'The refused call ends at that instant, which takes it out of the queue.',
  'tab.open.calls.busy: call.ended / freeTab': 'Only `busy` reads `running`, and each way into `busy` sets it.',
  'panel.view.shown: browser.gone [guard]':
    'A close hides the panel in the same step, and the actor takes no lease for a panel that is hidden by then.',
  'control.persons: browser.gone / answer': ENDED_ALREADY,
  'control.persons.requested: handoff.withdrawn / answer': ENDED_ALREADY,
  'run.working.thinking: exit / stopThinking':
    'A run stops thinking either because its model has answered, or because it ends, and `finish` cancels the request too.',
};
