import { count, oneLine, quote } from '../../../../protocol/quote.ts';
import { text, type ToolOutput } from '../../../../protocol/result.ts';
import { formatRoute } from '../../../../protocol/routes.ts';
import {
  NETWORKS,
  type Action,
  type ElementTarget,
  type EmulationSettings,
  type ScrollResult,
  type ViewportPoint,
} from '../../../../protocol/steps.ts';

export const MAX_LISTED_OPTIONS = 50;

const CLICKS = ['Clicked', 'Double-clicked', 'Triple-clicked'];
const ON_ELEMENT = {
  fill: 'Filled',
  check: 'Checked',
  uncheck: 'Unchecked',
  openList: 'Opened',
};
const NAVIGATIONS = { navigate: 'Navigated', reload: 'Reloaded', back: 'Went back', forward: 'Went forward' };
const STORED = { cookie: 'cookie', local: 'localStorage item', session: 'sessionStorage item' };
const PRESS_PROBLEMS = {
  unconfirmed: ', but the page did not confirm that the press reached it',
  slipped: ', but it moved or was covered under the press, so the release missed it',
};

export const formatTarget = ({ role, name, ref }: ElementTarget): string =>
  name === undefined ? `${role} ${ref}` : `${role} ${quote(name)} ${ref}`;

export function formatOptions(labels: string[]): string {
  const shown = labels.slice(0, MAX_LISTED_OPTIONS).map((label) => quote(label, 80));
  const more = labels.length > shown.length ? ` and ${labels.length - shown.length} more` : '';
  return shown.join(', ') + more || 'nothing';
}

/** One sentence without its full stop, as in `Clicked button "Save" @e7`. */
export const formatAction = (action: Action): string =>
  sentenceOf(action) + (action.press ? PRESS_PROBLEMS[action.press] : '');

/** The output of an action that touches no page. Each note is a line. */
export const outputOfAction = (action: Action, notes: string[] = []): ToolOutput => ({
  content: [text([`${formatAction(action)}.`, ...notes].join('\n'))],
  effect: { action, observations: [] },
});

export const formatUser = (name: string | undefined): string =>
  name === undefined ? 'the default user' : `user ${quote(name)}`;

const formatPlace = (place: ElementTarget | ViewportPoint) =>
  'ref' in place ? formatTarget(place) : `${place.x},${place.y}`;

const formatFiles = (names: string[]) => names.map((name) => quote(name, 100)).join(', ') || 'no files';

const ifTarget = (prefix: string, target: ElementTarget | undefined) => (target ? prefix + formatTarget(target) : '');

function sentenceOf(action: Action): string {
  switch (action.verb) {
    case 'click': {
      const { button, count: clicks, target, at } = action;
      const verb = { left: CLICKS[clicks - 1] ?? 'Clicked', right: 'Right-clicked', middle: 'Middle-clicked' }[button];
      return at ? `${verb} at ${formatPlace(at)}${ifTarget(', on ', target)}` : verb + ifTarget(' ', target);
    }
    case 'hover': {
      const { target, at } = action;
      return at
        ? `Hovered at ${formatPlace(at)}${ifTarget(', over ', target)}`
        : `Hovered${ifTarget(' over ', target)}`;
    }
    case 'fill':
    case 'check':
    case 'uncheck':
    case 'openList':
      return `${ON_ELEMENT[action.verb]} ${formatTarget(action.target)}`;
    case 'type':
      return `Typed into ${formatTarget(action.target)}${action.submitted ? ' and pressed Enter' : ''}`;
    case 'press':
      return `Pressed ${action.key}${ifTarget(' on ', action.target)}`;
    case 'paste':
      return `Pasted${ifTarget(' on ', action.target)}`;
    case 'select':
      return `Selected ${formatOptions(action.options)}${ifTarget(' in ', action.target)}`;
    case 'drag':
      return `Dragged ${formatPlace(action.from)} to ${formatPlace(action.to)}`;
    case 'upload':
      return `Gave ${formatFiles(action.files)} to ${formatTarget(action.target)}`;
    case 'dropFiles':
      return `Dropped ${formatFiles(action.files)} on ${formatTarget(action.target)}`;
    case 'scroll': {
      const { target, result } = action;
      return (target ? `${formatTarget(target)} is in view. ` : '') + (result ? formatScroll(result) : 'Scrolled');
    }
    case 'wheel': {
      const { axis, target, at, result } = action;
      const over = target ? formatTarget(target) : 'the page';
      const turned = `Turned the wheel ${at ? `at ${formatPlace(at)}, ` : ''}over ${over}`;
      if (result) return `${turned}. ${formatScroll(result)}`;
      return target || at ? turned : `${turned}, which has no scroll bar and stays at ${axis}=0`;
    }
    case 'answerDialog':
      return `${action.accepted ? 'Accepted' : 'Dismissed'} the ${action.type} dialog`;
    case 'startLoading':
      return `Started to load ${oneLine(action.url)}`;
    case 'navigate':
    case 'reload':
    case 'back':
    case 'forward': {
      const { verb, frameUrl, hasResubmitted } = action;
      if (hasResubmitted) return `${NAVIGATIONS[verb]}, and sent the form again`;
      return NAVIGATIONS[verb] + (frameUrl === undefined ? '' : ` in a frame, which now shows ${oneLine(frameUrl)}`);
    }
    case 'emulate':
      return `In force on this tab: ${formatEmulation(action.settings)}`;
    case 'route':
      return `Added a rule: ${formatRoute(action.route)}`;
    case 'unroute':
      return `Removed ${count(action.routes.length, 'rule')}`;
    case 'saveStorage':
      return `Saved the storage of ${formatUser(action.user)} to ${quote(action.path, 200)}`;
    case 'loadStorage':
      return `Loaded ${quote(action.path, 200)} for ${formatUser(action.user)}`;
    case 'setStorage':
      return `Set the ${STORED[action.kind]} ${quote(action.name, 100)} at ${action.url} for ${formatUser(action.user)}`;
    case 'clearStorage': {
      const { kind, name, url, user } = action;
      const what = (kind ? `${STORED[kind]}s` : 'storage') + (name === undefined ? '' : ` named ${quote(name, 100)}`);
      return `Cleared the ${what} of ${formatUser(user)}${url ? ` at ${url}` : ''}`;
    }
    case 'openTab':
      return `Opened tab ${action.tab}${action.user ? ` as ${formatUser(action.user)}` : ''}, which is now current`;
    case 'closeTab': {
      const { tab, currentTab } = action;
      return `Closed tab ${tab}. ${currentTab ? `The current tab is ${currentTab}` : 'You have no current tab'}`;
    }
  }
}

function formatScroll({ container, x, y, maxX, maxY, moved }: ScrollResult): string {
  const what = typeof container === 'string' ? `the ${container}` : formatTarget(container);
  const edge = maxY <= 0 ? '' : y <= 0 ? ' (the top)' : y >= maxY - 1 ? ' (the bottom)' : '';
  const place = `${maxX > 0 ? `x=${x} of ${maxX}, ` : ''}y=${y} of ${maxY}${edge}`;
  return moved ? `Scrolled ${what} to ${place}` : `Did not scroll: ${what} stays at ${place}`;
}

function formatEmulation(settings: EmulationSettings): string {
  const {
    width,
    height,
    device,
    colorScheme,
    locale,
    timezone,
    geolocation,
    permissions,
    offline,
    network,
    cpu = 1,
  } = settings;
  const link = network && NETWORKS[network];
  const parts = [
    `viewport ${width}x${height}`,
    device && `device ${device.name}${device.hasTouch ? ' (touch)' : ''}`,
    colorScheme && `colorScheme ${colorScheme}`,
    settings.reducedMotion && 'reducedMotion',
    settings.forcedColors && 'forcedColors',
    settings.media === 'print' && 'media print',
    locale && `locale ${locale}`,
    timezone && `timezone ${timezone}`,
    geolocation && `geolocation ${geolocation.latitude},${geolocation.longitude}`,
    permissions?.length && `permissions ${permissions.join(' and ')}`,
    cpu > 1 && `cpu ${cpu} times slower`,
    link &&
      `network ${network} (${(link.downloadThroughput / 125_000).toFixed(1)} Mbit/s, ${Math.round(link.latency)} ms)`,
    offline ? 'offline' : 'online',
  ];
  return parts.filter(Boolean).join(', ');
}
