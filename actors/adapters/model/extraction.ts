import { runInNewContext } from 'node:vm';
import { Ajv, type ValidateFunction } from 'ajv';
import addFormats from 'ajv-formats';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import { MAX_RESULT_BYTES } from '../../../protocol/runs.ts';
import type { Extraction } from './delegation.ts';

const MAX_SCHEMA_BYTES = 32 * 1024;
const MAX_WORK_MS = 2_000;
const MAX_FAULT_CHARS = 1_000;

const invalid = (why: string) => new PortholeError('INVALID_ARGUMENT', `output_schema ${why}`);

/** A schema's regular expression or recursive references can run forever, and only a `vm` script's timeout can interrupt them. */
function withTimeout<Value>(work: () => Value): Value {
  const done: Value[] = [];
  runInNewContext('work()', { work: () => done.push(work()) }, { timeout: MAX_WORK_MS });
  const [value] = done;
  if (value === undefined) throw new Error('it gave no outcome');
  return value;
}

function validatorOf({ $schema: draft, ...schema }: { $schema?: unknown; $async?: unknown }): ValidateFunction {
  if (schema.$async) throw new Error('$async is not supported');
  const named = typeof draft === 'string' ? draft : '';
  const Draft = /draft-0\d/.test(named) ? Ajv : named.includes('2019-09') ? Ajv2019 : Ajv2020;
  const ajv = new Draft({ strict: false, allErrors: true, logger: false });
  addFormats(ajv);
  return withTimeout(() => ajv.compile({ ...schema, $async: false }));
}

export function compileExtraction(schema: object): Extraction {
  const bytes = Buffer.byteLength(JSON.stringify(schema));
  if (bytes > MAX_SCHEMA_BYTES)
    throw invalid(`has ${bytes} bytes, and may have ${MAX_SCHEMA_BYTES}. Describe only the fields that you need.`);
  let validate: ValidateFunction;
  try {
    validate = validatorOf(schema);
  } catch (error) {
    throw invalid(`is not a usable JSON Schema: ${messageOf(error).slice(0, 300)}. Fix it, and call again.`);
  }

  return (reply) => {
    if (Buffer.byteLength(reply) > MAX_RESULT_BYTES) return { fault: `it is longer than ${MAX_RESULT_BYTES} bytes` };
    try {
      const value: unknown = JSON.parse(unfenced(reply));
      if (withTimeout(() => validate(value))) return { value };
      const faults = (validate.errors ?? []).slice(0, 10).map(({ instancePath, message = '', params }) => {
        return `${instancePath || 'the value'} ${message} ${JSON.stringify(params)}`;
      });
      return { fault: faults.join('; ').slice(0, MAX_FAULT_CHARS) };
    } catch (error) {
      const why = error instanceof SyntaxError ? 'it is not JSON' : 'it could not be checked';
      return { fault: `${why} (${messageOf(error).slice(0, 200)})` };
    }
  };
}

/** Models wrap JSON in a code fence, with a sentence before it, whatever the prompt says. */
function unfenced(reply: string): string {
  const [start, end] = [reply.search(/^```(json)?[ \t]*$/im), reply.lastIndexOf('```')];
  return start >= 0 && end > start ? reply.slice(reply.indexOf('\n', start), end) : reply;
}
