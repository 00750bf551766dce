// Where the Python client departs from the OpenAPI document. A new operation needs no entry here.

/** Operations that get no generated method. */
export const SKIPPED_OPERATIONS = [
  // Written by hand in `_api/`: they use the spool, stream a body, or take other arguments than their input.
  ...['check', 'preview', 'record', 'finish', 'compacted', 'export', 'import', 'drafts.subscribe'],
  ...['review', 'trust.policy', 'trust.setPolicy'],
  // Left to probes, scrapers and MCP clients.
  ...['health', 'metrics', 'mcp'],
  // Left to the command line and the review page.
  ...['logs.cursor', 'logs.found', 'logs.add', 'extraction.pending', 'extraction.complete', 'embed', 'background'],
  ...['findings', 'queue', 'rules', 'rule', 'editFile', 'tryCall'].map((name) => `page.${name}`),
]

/** Schemas of the document that no method takes or returns. */
export const SKIPPED_MODELS = [
  ...['Background', 'Error', 'Health', 'Question'],
  // The client reads no instruction file or rules file from the disk, and answers no question about one.
  ...['DiskFile', 'FileRule', 'FileRules', 'SourceQuestion', 'TextQuestion'],
]

/** Better names for objects that have none in the document, by the name that they would get. */
export const CLASS_NAMES = { RuleExampleCalls: 'ExampleCall' }

/**
 * Changes to the fields of a model, or to the parameters of a method.
 *
 * @typedef {object} FieldOverrides
 * @property {string[]} [positional] The fields that are taken by position, in order. They become required.
 * @property {string[]} [optional] Required fields that Python may leave out.
 * @property {string[]} [omit] Fields that Python does not have.
 * @property {Record<string, string>} [types] Python's type for a field.
 * @property {Record<string, string>} [descriptions] For fields that mean something else in Python.
 */

const DEFAULT_SESSION = 'The conversation. By default, one for as long as the memory is open.'
const ITEM = { emptyIfAbsent: ['bindings', 'conflicts', 'untrusted', 'edited', 'strict'] }
const EXIT_CODE = { types: { exitCode: 'int' } }
const VERDICT_COUNTS = { types: { verdicts: 'dict[str, int]' } }

/**
 * By the schema's name. An optional field is `None` if absent, unless it is in `emptyIfAbsent`.
 *
 * @type {Record<string, FieldOverrides & { emptyIfAbsent?: string[] }>}
 */
export const MODEL_OVERRIDES = {
  Call: {
    positional: ['tool', 'input'],
    optional: ['session'],
    omit: ['fingerprint', 'source', 'checkout'],
    types: { input: 'object', cwd: 'str | os.PathLike[str]' },
    descriptions: {
      tool: 'Shell, SQL and file tools are recognised by name and by the shape of their input.',
      input: 'Any value. What is not JSON is turned into it.',
      session: DEFAULT_SESSION,
      scope: "Where a rule that is learned from it applies. By default the memory's.",
      machine: "Where it ran. By default `HARDWON_MACHINE`, else the host's name or the container's image.",
      branch: 'By default, the one that is checked out in `cwd`.',
      at: 'By default, now.',
    },
  },
  Turn: { positional: ['role', 'text'], optional: ['session'], descriptions: { session: DEFAULT_SESSION } },
  Example: { positional: ['text', 'intent'] },
  Recorded: { optional: ['verdict'], descriptions: { verdict: '`None` while the outcome waits to be sent.' } },
  Advice: { emptyIfAbsent: ['id', 'message'] },
  Conflict: { emptyIfAbsent: ['newer'] },
  Taught: { emptyIfAbsent: ['conflicts'] },
  Lesson: ITEM,
  Procedure: ITEM,
  Fact: ITEM,
  Result: EXIT_CODE,
  RuleEvidence: EXIT_CODE,
  CallExplanation: EXIT_CODE,
  Report: VERDICT_COUNTS,
  Status: VERDICT_COUNTS,
}

/**
 * By `operationId`. A method takes its required fields by position, except booleans, and the rest by keyword.
 * `name` renames it, `returns` replaces its type, `returnsField` returns one field of the answer, and `values` are the
 * Python expressions to send for some fields.
 *
 * @type {Record<string, FieldOverrides & {
 *   name?: string, returns?: string, returnsField?: string, values?: Record<string, string> }>}
 */
export const METHOD_OVERRIDES = {
  rulePage: { name: 'rules' },
  writtenRules: { omit: ['asks', 'fileRules', 'answers'], returns: 'list[WrittenRule]' },
  ingest: { returnsField: 'candidates' },
  ingestInstructions: { positional: ['text'], omit: ['disk'], returnsField: 'candidates' },
  proposeRules: { omit: ['disk'] },
  teachAll: { types: { examples: 'Iterable[Example]' } },
  perceive: {
    optional: ['session'],
    descriptions: { session: DEFAULT_SESSION },
    values: { session: 'session or self._connection.session' },
    returns: 'Draft | None',
  },
  'drafts.publish': { types: { draft: 'Draft' } },
  'trust.admit': { returnsField: 'admitted' },
  freeze: { returns: 'None' },
  resume: { returns: 'None' },
  retention: { returnsField: 'days' },
  setRetention: { returns: 'None' },
}
