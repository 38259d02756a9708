import { z } from 'zod';
import { MAX_ANSWER_CHARS, runMode } from '../runs.ts';
import { MAX_TIMEOUT_MS, offset, tab, tool } from './definition.ts';

export const DEFAULT_WAIT_SECONDS = 50;

const task = z.string().trim().min(1).max(20_000);
const id = z.string().trim().min(1).max(100);
const waiting = {
  wait: z.boolean().optional(),
  timeout_seconds: z
    .number()
    .min(0)
    .max(MAX_TIMEOUT_MS / 1000)
    .optional(),
};

/** The tools with which an agent hands over a goal instead of steps. */
export const taskTools = {
  run: tool({
    description:
      'Hand a whole task to the browser. mode ask (the default) only reads; act may click, type and navigate, as far as it is permitted. Returns the run once it ends, asks or timeout_seconds (50) pass; it goes on regardless.',
    capability: 'script',
    output: 'content',
    input: { task, mode: runMode.optional(), ...waiting, tab },
  }),
  extract: tool({
    description: 'Read data from the page, as JSON that fits output_schema (a JSON Schema). It never acts.',
    capability: 'read',
    output: 'content',
    input: { task, output_schema: z.looseObject({}), ...waiting, tab },
  }),
  status: tool({
    description: 'A task that browser_run started, with its steps; without run_id, the recent ones.',
    capability: 'read',
    output: 'content',
    input: { run_id: id.optional(), offset },
  }),
  respond: tool({
    description:
      "Answer a run's question with the person's own words, and wait for the run. A permission takes once, always or deny.",
    capability: 'script',
    output: 'content',
    input: { run_id: id, clarify_id: id, answer: z.string().min(1).max(MAX_ANSWER_CHARS), ...waiting },
  }),
  abort: tool({
    description: 'Stop a task that browser_run started. Lists the steps that it has taken, which are not undone.',
    capability: 'manage',
    output: 'content',
    input: { run_id: id },
  }),
  connection: tool({
    description: 'Check each link (host, browser or extension, model), and say how to fix a broken one.',
    capability: 'read',
    output: 'report',
    input: {},
  }),
};

export type TaskToolName = keyof typeof taskTools;
export type TaskArgs<Name extends TaskToolName> = z.infer<(typeof taskTools)[Name]['input']>;
export type TaskCall = { [Name in TaskToolName]: { tool: Name; args: TaskArgs<Name> } }[TaskToolName];
