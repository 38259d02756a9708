/** Every delay in the charts. Settings change the first three; a host app or a simulation can change any. */
export const DEFAULT_TIMINGS = {
  /** From a browser's last use until it is frozen. */
  suspendMs: 10_000,
  /** From a browser's last use until it is destroyed. */
  destroyMs: 300_000,
  /** How long the picker waits for a click. */
  pickMs: 60_000,
  /** How long a browser may take to start. */
  bootMs: 45_000,
  /** The factor by which `bootMs` and `probeMs` are multiplied for a VM, which may be emulated. */
  vmPatience: 5,
  /** The backoff after a failed start, which doubles with each further failure, up to `maxBackoffMs`. */
  backoffMs: 1_000,
  /** The longest backoff. */
  maxBackoffMs: 30_000,
  /** How long a waking browser may spend on what queued up. */
  wakeMs: 3_000,
  /** How often a browser in use is asked whether it is alive. */
  probeMs: 2_000,
  /** How often the host probes its bus, at most. A bus that misses four probes in a row is replaced. */
  busProbeMs: 1_000,
  /** How long a download that makes no progress still counts as a use. */
  downloadMs: 60_000,
  /** How long a request that an action left pending counts as a use, at most. */
  requestMs: 60_000,
  /** The pause before a spare is started, which keeps it out of the way of a first page. */
  refillMs: 500,
  /** How long after the person's last key or click agents keep off the tab. */
  touchMs: 2_000,
  /** How long after that the person still counts as using a page in which they have left their caret. */
  caretMs: 300_000,
  /** How long the person keeps control once no viewer of theirs is open, as while the app reloads. */
  awayMs: 30_000,
  /** How long one `handoff` call waits. A request that is not repeated lapses after twice this. */
  handoffMs: 50_000,
  /** How long a viewer may be silent before it counts as gone; also how often a shown panel renews its lease. */
  viewerMs: 30_000,
  /** How long a warning about changing `keepSignedIn` waits for its answer. */
  warningMs: 120_000,
  /** How long a run may work since it began, or since its last question was answered. */
  runMs: 900_000,
  /** How long a run waits for one reply of its model. Node's own `fetch` gives up after 300 s. */
  modelMs: 280_000,
  /** How long a run's question waits for its answer. */
  questionMs: 1_800_000,
  /** How long a run's result keeps its host from exiting, until an agent has collected it. */
  resultMs: 3_600_000,
  /** How long `fetch_url` and `research_url` may take. */
  fetchMs: 30_000,
  /** How long a host that a shim started stays with no client and no browser. */
  idleExitMs: 30_000,
  /** How long it stays instead while it holds a timeline, which is only in its memory. */
  timelineMs: 3_600_000,
  /** How long a fleet host keeps its workspaces without renewing its lease. All hosts must use the same value. */
  leaseMs: 10_000,
  /** How long a draining host waits for its browsers to fall idle. */
  drainMs: 300_000,
};

export type Timings = typeof DEFAULT_TIMINGS;
