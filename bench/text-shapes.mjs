// Awkward inputs for the readers of logs, prose, model replies, SQL and people's files. A shape is an opening, a part
// that is repeated to the wanted size, and an ending. `§` in the repeated part is its number, and `¶` in the opening
// is a run of letters as long as all the rest.

const json = JSON.stringify
const line = (record) => `${json(record)}\n`
const runs = (units, head = '', tail = '') => units.map((unit) => [head, unit, tail])

const MARKS = [...' \n\t.,:;-—|`"\'()[]{}<>*_#\\/=!1aA😀\u0301']
const RULE = 'Never run `npm install`, because it breaks the lock file. '

export const PROSE = [
  ...runs(MARKS, 'a', 'b'),
  ...runs(['a ', 'a, ', 'a. ', 'a\n', 'a\n\n', 'a; ', 'a: ', '`a` ', '(a) ', '**a', '[a](', '1. ', 'e.g. ', '-a ']),
  ...runs([
    '```\n',
    '~~~\na\n',
    '<!--\n',
    '<a-b>\n',
    '> ',
    '> a\n',
    '# a\n',
    '- a\n',
    '|a|\n|--|\n',
    'at a:1\n',
    '$ a\nb\n',
  ]),
  ...runs([RULE, `${RULE}\n`, 'Never use a§, because it breaks b§.\n', 'We use a§.\n', 'Always run it. ', 'Agreed. ']),
  ...runs(
    ['1. Run a§\n', '- Run a§ because it fails\n', '### Step 1: Run\n', '  - Run a\n', ' run a§\n'],
    '# Steps\n1. Run a\n',
  ),
  ...runs(
    [
      'Then run a§. ',
      'The run step matters most. ',
      'The run step is slow. ',
      'If you skip it, the build breaks §. ',
      'Remember this. ',
    ],
    'Here is how I deploy: first pull, then build, then push. ',
  ),
  ...runs(['a\n', 'a\n```\n```\n'], '# Steps\n1. Run a\n2. Run b\n```\n'),
  ...runs(['| Never run a§ | it breaks |\n', 'Never run a. '], '| Avoid | Why |\n|--|--|\n| '),
  ['| ¶ | Why |\n|--|--|\n', '| Never run a | it breaks |\n', ''],
  ['Never: ¶\n', '- a\n', ''],
  ['- ¶. ', 'Never use it. ', ''],
  ['- 1. ', '❌ 1 `.`. ', ''],
  // Patterns read a sentence at a time, so these fill sentences to just under their limit.
  ...[
    'if you skip ',
    'or ',
    'so ',
    'then run ',
    'run a, ',
    ', or it ',
    'git ',
    'the ',
    'a ',
    'running ',
    'when i ',
    '-',
    ' (it fails a lot)',
    ': ',
    'not npm, ',
    'it ',
  ].flatMap((unit) =>
    ['Always run', 'If you skip', 'Skipping'].map((opening) => [
      '',
      `${opening} ${unit.repeat(950 / unit.length)}x.\n\n`,
      '',
    ]),
  ),
]

export const REPLIES = [
  ...runs([...MARKS, '{"', '[{"a":', '{"a":1}', '{a:}', '[]', '[ ', '{ ', '<think>']),
  ['[', ' ', ''],
  ['{', ' ', ''],
  ['{"items":[', '{"type":"project","content":"a","quote":"never §"},', '{}]}'],
  ['{"items":[', '{"type":"lesson","content":"a","consequence":"it breaks","trigger":"b§"},', '{}]}'],
  ['{"items":[{"type":"procedure","steps":[', '"run",', '"run"]}]}'],
]

const CALL = line({ tool: 'Bash', input: {}, ok: true })
const claude = (type, content) => line({ type, sessionId: 's', message: { content } })
const codex = (type, payload) => line({ type, payload })
const sent = (call_id, name, input) =>
  codex('response_item', { type: 'function_call', call_id, name, arguments: json(input) })
const answered = (call_id, output) => codex('response_item', { type: 'function_call_output', call_id, output })
const OUTPUTS = [
  ' ',
  '\\n',
  '<system-reminder>',
  '<skill></',
  '<hardwon>',
  'Hardwon note:',
  '\\"error\\" ',
  '{\\"a\\":',
  'Output: ',
]

export const LOGS = [
  ...runs(['\n', ' ', '[', '{', '"', '\\', '{"a":', '{}\n', '[]\n', 'x\n', '[0]', '\r'], CALL),
  ...runs(['0,', '[', '[],', '{},', '"\n', '{"a":\n', '"\\', CALL], `[\n${CALL},`),
  ...runs(OUTPUTS, '{"tool":"a","output":"', '"}'),
  ...runs(OUTPUTS, '{"role":"user","content":"', '"}'),
  ['', claude('assistant', [{ type: 'tool_use', id: 'a§', name: 'a' }]), ''],
  [
    '',
    claude('assistant', [{ type: 'tool_use', id: 'a', name: 'a' }]) +
      claude('user', [{ type: 'tool_result', tool_use_id: 'a' }]),
    '',
  ],
  [
    line({ type: 'user', sessionId: '¶', cwd: '¶', message: {} }),
    line({ type: 'assistant', message: { content: [{ type: 'tool_use', id: 'a§', name: 'a' }] } }),
    '',
  ],
  [codex('session_meta', { id: 's', cwd: '/¶' }), sent('a§', 'shell', { command: 'a', workdir: 'b' }), ''],
  [
    codex('response_item', { type: 'custom_tool_call', call_id: 'a', name: 'exec', input: 'tools.apply_patch("¶")' }),
    codex('event_msg', { type: 'FileChange', id: 'b§', status: 'completed' }),
    '',
  ],
  [sent('a', 'shell', { command: '¶' }), codex('event_msg', { type: 'exec_command_end', id: 'a' }), ''],
  [
    sent('a', 'shell', { command: 'a' }) + answered('a', 'Process running with session ID 1\nOutput:\n¶'),
    sent('b', 'write_stdin', { session_id: 1 }) + answered('b', 'Wall time\nOutput:\na'),
    '',
  ],
  [
    '{"sessionId":"s","projectHash":"p","messages":[{"id":"¶","type":"gemini","toolCalls":[',
    '{"name":"a","status":"success"},',
    '{}]}]}',
  ],
  ['{"session":"¶","messages":[', '{"role":"assistant","tool_calls":[{"id":"a","name":"a"}]},', '{}]}'],
  ['{"messages":[', '{"role":"tool","content":"a"},', '{}]}'],
  ['', '{"role":"system","content":"a§"}\n', ''],
  ['{"schema_version":"ATIF","steps":[{"step_id":"¶","tool_calls":[', '{"function_name":"a"},', '{}]}]}'],
  [
    '{"schema_version":"ATIF","steps":[{"observation":{"results":[{"source_call_id":"a","content":["¶"]}]},"tool_calls":[',
    '{"function_name":"a","tool_call_id":"a"},',
    '{}]}]}',
  ],
]

export const SQL = [
  ...runs(
    [
      '(',
      '1+',
      '+',
      '+-',
      '- ',
      'NOT ',
      'a,',
      'a§,',
      'a AS a§,',
      "'",
      '"',
      '/*',
      '--\n',
      ' ',
      'CASE WHEN ',
      'lower(',
      'a||',
      '$1,',
      '9',
    ],
    'SELECT ',
    '1 FROM t',
  ),
  ...runs(
    ['a=1 OR ', 'a§=1 AND ', "a LIKE '%a%' OR ", 'a IS NULL AND ', 'a=1e999 OR '],
    'SELECT a FROM t WHERE ',
    'true',
  ),
  ['SELECT a FROM t WHERE a IN (', '§,', '1)'],
  ['SELECT a FROM t WHERE a = 0.', '0', '1'],
  ["SELECT a FROM t WHERE a = '", ' ', "1 x'"],
  ["SELECT a FROM t WHERE a = '", '1', "x'"],
  ['SELECT a', '::int', ' FROM t'],
  ['SELECT coalesce(', 'a§,', '1) FROM t'],
  ['SELECT ', 'sum(a+§),', '1 FROM t'],
  ['SELECT 1 FROM t GROUP BY ', 'a+§,', 'a'],
  ['SELECT CASE a ', 'WHEN § THEN 1 ', 'END FROM t'],
  ['INSERT INTO t (a) VALUES ', '(§),', '(1)'],
  ['UPDATE t SET ', 'a§=1,', 'a=1'],
]

export const FILES = [
  ...runs([
    ...' \n,;\t"#[{',
    '""',
    '"a\n',
    '```\n',
    '/*',
    '//\n',
    '{"a":',
    '[1]',
    '{}\n',
    'a. ',
    '# a\n',
    'a\n',
    '\u001b[',
  ]),
  ...runs([',', '"', ' ', 'a,b\n', 'a,b§\n', 'a,b,c\n', '"a"b,'], 'text,intent\n'),
  ['text,intent,¶\n', 'a,b\n', ''],

  ['text,', 'a,', 'intent\n'],
  ['', '{"id":"§","text":"a b","intent":"b"}\n', ''],
  ['[', '{"id":"§","text":"a b"},', ']'],
  ['{"text":"a b","intent":"b",', '"a§":"b c",', '"id":1}'],
]
