import { z } from 'zod';
import { parseHostPattern } from './host-pattern.ts';
import { DEFAULT_BRIDGE } from './own-browser.ts';
import { DEFAULT_RESULT_BYTES } from './result.ts';
import { withProxyScheme } from './proxy-address.ts';

/** Strongest first. */
export const isolation = z.enum(['vm', 'sandbox', 'process']);
export type Isolation = z.infer<typeof isolation>;

export const askedIsolation = z.enum(['auto', ...isolation.options]);
export type AskedIsolation = z.infer<typeof askedIsolation>;

export const network = z.enum(['open', 'loopback']);
export type Network = z.infer<typeof network>;

/** What kind of browser a session asks for, or a workspace runs. */
export interface BrowserSpec {
  isolation: Isolation;
  network: Network;
}

/** `setTimeout` takes nothing longer. */
const milliseconds = z.int('a whole number of milliseconds from 1 to 2147483647').min(1).max(2_147_483_647);
const whole = (least: number, most: number) => z.int(`a whole number from ${least} to ${most}`).min(least).max(most);
const program = z.string('the path of a program').min(1);

const flag = z.boolean('true or false').default(false);

const MODEL_URL = 'an http or https URL with no user name, such as http://localhost:1234/v1';
const isModelUrl = (url: string) => /^https?:\/\/[^/@]+(\/|$)/.test(url) && URL.canParse(url);

const PROXY = 'an http, https or socks5 URL, such as http://proxy.example:3128';
function isProxyUrl(text: string): boolean {
  const url = withProxyScheme(text);
  return /^(https?|socks(5h?)?):\/\/[^/]+\/?$/i.test(url) && URL.canParse(url);
}

const HOSTS = 'a list of at most 1000 hosts, such as example.com, *.example.com, localhost:5432 or 10.0.0.0/8';
const hosts = z.array(z.string(HOSTS).refine(parseHostPattern, HOSTS), HOSTS).max(1_000, HOSTS);

/** The message of each schema completes the advice "Give ...". */
export const settings = z.object({
  isolation: askedIsolation.default('auto').describe('Where a browser runs; auto takes the strongest that works.'),
  network: network.default('open').describe('With loopback, a browser reaches this machine and nothing else.'),
  searchUrl: z
    .string('an http or https URL with %s where the words go')
    .regex(/^https?:\/\/.*%s/)
    .default('https://www.google.com/search?q=%s')
    .describe('Where text that is no address is searched for.'),
  maxResultBytes: whole(8_000, 500_000)
    .default(DEFAULT_RESULT_BYTES)
    .describe('How many bytes of text one reply holds; a longer result comes in pages.'),
  allowHosts: hosts.default([]).describe('Hosts that count as opened, and that a denyHosts of * lets through.'),
  denyHosts: hosts.default([]).describe('Hosts that a browser never reaches.'),
  keepSignedIn: z.boolean('true or false').default(false).describe('Whether cookies and storage outlive a browser.'),
  allowRemoteEvaluate: z.boolean('true or false').default(true).describe('Whether relayed agents may run scripts.'),
  openWindow: z
    .enum(['needed', 'always', 'never'])
    .default('needed')
    .describe('When the panel opens by itself: if the person is needed, at first use, or never.'),
  suspendMs: milliseconds.default(10_000).describe('How long after its last use a browser is frozen.'),
  destroyMs: milliseconds.default(300_000).describe('How long after its last use a browser is destroyed.'),
  pickMs: milliseconds.default(60_000).describe('How long the picker waits for a click.'),
  maxBrowsers: whole(1, 1_000).default(16).describe('How many browsers a host runs; an idle one makes room.'),
  maxMemoryMb: whole(512, 65_536).default(4_096).describe('How much memory one browser may take.'),
  maxFilesMb: whole(1, 8_192)
    .default(2_048)
    .describe("How large one browser's downloads may be in all, and its uploads."),
  model: z.string('the name of a model').min(1).max(200).optional().describe('The model that carries out tasks.'),
  modelUrl: z
    .string(MODEL_URL)
    .refine(isModelUrl, MODEL_URL)
    .optional()
    .describe("The base URL of the model's server."),
  modelKey: z
    .string('the key, with no spaces in it')
    .regex(/^[!-~]{1,4096}$/)
    .optional()
    .describe("The key for the model's server."),
  modelApi: z.enum(['openai', 'anthropic']).optional().describe("The server's format, where its URL does not tell."),
  modelContext: whole(4_096, 2_000_000).default(32_768).describe("How many tokens the model's context holds."),
  lendModel: flag.describe('Whether agents on other machines may run tasks with the saved model and key.'),
  agentApproves: flag.describe('Whether browser_respond may grant permissions in a signed-in browser.'),
  ownBrowserTools: flag.describe("Whether agents may call browser tools in the person's own browser."),
  bridgePort: whole(1, 65_535).default(DEFAULT_BRIDGE.port).describe('The loopback port that the extension dials.'),
  bridgePath: z
    .string('a path such as /extension')
    .regex(/^\/[\w./-]*$/)
    .default(DEFAULT_BRIDGE.path)
    .describe('The path that it asks for there.'),
  proxy: z.string(PROXY).refine(isProxyUrl, PROXY).optional().describe('The proxy for pages, downloads and models.'),
  noProxy: z.string('hosts with commas between them').min(1).optional().describe('Hosts that are reached without it.'),
  extraCaCerts: z.string('the path of a PEM file').min(1).optional().describe('More certificate authorities to trust.'),
  chromium: program.optional().describe('The browser to run, instead of the one found or installed.'),
  natsServer: program.optional().describe('The nats-server to run, instead of the one found or installed.'),
});
export type Settings = z.infer<typeof settings>;

export const modelSettings = settings.pick({
  model: true,
  modelUrl: true,
  modelKey: true,
  modelApi: true,
  modelContext: true,
});
export type ModelSettings = z.infer<typeof modelSettings>;

export type OutboundSettings = Pick<Settings, 'proxy' | 'noProxy' | 'extraCaCerts'>;

export const windowSettings = settings.pick({ openWindow: true });

export type TaskSettings = Pick<Settings, 'lendModel' | 'agentApproves' | 'ownBrowserTools'>;

/** What a call looks up in the settings file itself, rather than in its agent's environment. */
export type SavedForWorkspace = TaskSettings & ModelSettings & Partial<Pick<Settings, 'isolation'>>;

/** The host reads these from the file itself, for each workspace, so no agent's environment can change them. */
export const guardSettings = settings.pick({
  allowHosts: true,
  denyHosts: true,
  keepSignedIn: true,
  allowRemoteEvaluate: true,
  lendModel: true,
  agentApproves: true,
  ownBrowserTools: true,
});
type GuardSettings = z.infer<typeof guardSettings>;

export const limits = settings.pick({ maxBrowsers: true, maxMemoryMb: true, maxFilesMb: true });
export type Limits = z.infer<typeof limits>;

/** A variable that is set wins over the settings file. */
export const VARIABLES = {
  isolation: 'PORTHOLE_ISOLATION',
  network: 'PORTHOLE_NETWORK',
  searchUrl: 'PORTHOLE_SEARCH_URL',
  maxResultBytes: 'PORTHOLE_MAX_RESULT_BYTES',
  openWindow: 'PORTHOLE_OPEN_WINDOW',
  suspendMs: 'PORTHOLE_SUSPEND_MS',
  destroyMs: 'PORTHOLE_DESTROY_MS',
  pickMs: 'PORTHOLE_PICK_MS',
  maxBrowsers: 'PORTHOLE_MAX_BROWSERS',
  maxMemoryMb: 'PORTHOLE_MAX_MEMORY_MB',
  maxFilesMb: 'PORTHOLE_MAX_FILES_MB',
  model: 'PORTHOLE_MODEL',
  modelUrl: 'PORTHOLE_MODEL_URL',
  modelKey: 'PORTHOLE_MODEL_KEY',
  modelApi: 'PORTHOLE_MODEL_API',
  modelContext: 'PORTHOLE_MODEL_CONTEXT',
  bridgePort: 'PORTHOLE_BRIDGE_PORT',
  bridgePath: 'PORTHOLE_BRIDGE_PATH',
  proxy: 'PORTHOLE_PROXY',
  noProxy: 'PORTHOLE_NO_PROXY',
  extraCaCerts: 'PORTHOLE_EXTRA_CA_CERTS',
  chromium: 'PORTHOLE_CHROMIUM',
  natsServer: 'PORTHOLE_NATS_SERVER',
} as const satisfies Record<Exclude<keyof Settings, keyof GuardSettings>, string>;

export function variableOf(key: keyof Settings): string | undefined {
  const variables: Partial<Record<keyof Settings, string>> = VARIABLES;
  return variables[key];
}

/** The settings that each agent sends when it joins. The rest are the host's. */
export const sessionSettings = settings.pick({ isolation: true, network: true, searchUrl: true, maxResultBytes: true });
export type SessionSettings = z.infer<typeof sessionSettings>;
