import { z } from 'zod';
import { invalidArgument } from '../../protocol/errors.ts';
import { nearest } from '../../protocol/setting-values.ts';
import { ACTIONS } from './actions.ts';

const anyAction = z.record(z.string(), z.unknown());

const guess = (typed: unknown, choices: readonly unknown[]) =>
  `Did you mean ${JSON.stringify(nearest(String(typed), choices.map(String)))}?`;

const misspelt = (field: string, typed: unknown, choices: readonly unknown[]) =>
  typed === undefined
    ? `"${field}" is missing. It is one of: ${choices.join(', ')}.`
    : `"${field}" cannot be ${JSON.stringify(typed)}. ${guess(typed, choices)}`;

function optionsOf({ shape }: { shape: z.ZodRawShape }, field: string): unknown[] {
  const schema = shape[field];
  return schema instanceof z.ZodEnum ? schema.options : [];
}

function problemOf(given: unknown): string | undefined {
  const action = anyAction.safeParse(given).data;
  if (!action) return 'it is not an object. Write one such as { do: "wait", ms: 500 }.';
  let schemas = ACTIONS;
  for (const field of ['do', 'change']) {
    const choices = [...new Set(schemas.flatMap((schema) => optionsOf(schema, field)))];
    if (choices.length === 0) continue;
    schemas = schemas.filter((schema) => optionsOf(schema, field).includes(action[field]));
    if (schemas.length === 0) return misspelt(field, action[field], choices);
  }
  const [schema] = schemas;
  const issues = schema?.safeParse(action, { reportInput: true }).error?.issues ?? [];
  // A misspelt field is also a missing one, and the spelling is the better hint.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!schema || !issue) return undefined;
  const field = issue.path.join('.');
  if (issue.code === 'invalid_value') return misspelt(field, issue.input, issue.values);
  if (issue.code === 'unrecognized_keys' && !field)
    return `it has no field "${issue.keys.join('", "')}". ${guess(issue.keys[0], Object.keys(schema.shape))}`;
  const choices = issue.code === 'invalid_union' && issue.errors.flat().find((one) => one.code === 'invalid_value');
  return choices ? misspelt(field, issue.input, choices.values) : `"${field}" is wrong. ${issue.message}.`;
}

/** Throws for the first mistake in a script, which would otherwise pass by doing nothing. */
export function checkActions(actions: readonly unknown[]): void {
  for (const [index, action] of actions.entries()) {
    const problem = problemOf(action);
    if (problem) throw invalidArgument(`In action ${index + 1} of the scenario, ${problem}`);
  }
}
