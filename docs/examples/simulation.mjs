// A host app checks its own timings, and a promise of its own, against the real lifecycle.
import { must, play, simulate } from 'porthole-browser/sim';

const timings = { suspendMs: 2_000, destroyMs: 60_000 };

const staysSmall = {
  name: 'There are never more browsers than workspaces, apart from one spare',
  watch: (world) => ({
    afterStep() {
      const alive = world.browsers.filter((browser) => browser.isAlive).length;
      must(!world.isAtRest || alive <= world.workspaceNames.length + 1, () => `${alive} browsers are alive`);
    },
  }),
};

const agent = { workspace: 'shop', agent: 'builder' };
const story = await play(
  [
    { do: 'call', tool: 'navigate', ...agent },
    { do: 'wait', ms: 5_000 },
    { do: 'crashBrowser', workspace: 'shop' },
    { do: 'call', tool: 'click', ...agent },
  ],
  { timings, invariants: [staysSmall] },
);
console.log(story.timeline.join('\n'));

const { steps, failure = story.failure } = await simulate({ seed: 1, runs: 10, timings, invariants: [staysSmall] });
if (failure) throw new Error(`${failure.timeline.join('\n')}\n${failure.invariant}: ${failure.message}`);
console.log(`Every rule held for ${steps} steps.`);
