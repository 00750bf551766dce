import type { ErrorPattern } from './pattern.js'

/** Functions of MySQL, SQLite, SQL Server, Oracle and the warehouses. */
const NOT_IN_POSTGRES = `year month day quarter week hour minute second dayofweek dayofmonth dayofyear weekday monthname
  dayname last_day curdate curtime getdate sysdate datetime julianday strftime date_format str_to_date from_unixtime
  unix_timestamp datediff date_diff timestampdiff dateadd date_sub adddate datepart months_between add_months ifnull nvl
  isnull if iif group_concat listagg median len instr locate charindex substring_index mid ucase lcase rand truncate
  json_extract json_unquote find_in_set count_if countif safe_divide`.replace(/\s+/g, '|')

/** What PostgreSQL, MySQL and SQLite say, and a few of their relatives. */
export const SQL: ErrorPattern[] = [
  {
    cause: 'no-column',
    patterns: [
      /Unknown column §/,
      /no such column: §/,
      /has no column named §/,
      /column §(?: of relation \S{1,200})? does not exist/,
      /Invalid column name §/,
      /Referenced column § not found/,
    ],
  },
  {
    cause: 'no-table',
    patterns: [
      /Table § doesn't exist/,
      /no such table: §/,
      /(?:relation|table|Table with name) § does not exist/,
      /Invalid object name §/,
    ],
  },
  { cause: 'no-schema', patterns: [/Unknown database §/i, /(?:database|schema) § does not exist/] },
  {
    cause: 'no-function',
    patterns: [
      /no such function: §/,
      /FUNCTION § does not exist/,
      /Function with name § does not exist/,
      /§ is not a recognized built-in function name/,
      // PostgreSQL says the same of a function that exists for other types, so only one of another dialect is named.
      new RegExp(`function (?<name>${NOT_IN_POSTGRES})\\(.{0,200}does not exist`),
      /(?:function|operator) .{0,200}does not exist/,
    ],
  },
  {
    cause: 'syntax',
    patterns: [
      /syntax to use near '(?<name>[^\n]{0,80})/,
      /syntax error at or near §/,
      /near §: syntax error/,
      /syntax error at end of input|incomplete input|unrecognized token/,
    ],
  },
  { cause: 'deadlock', patterns: [/deadlock (?:detected|found)/i] },
  {
    cause: 'lock',
    patterns: [/due to lock timeout|could not obtain lock|Lock wait timeout|database (?:table )?is locked/],
  },
  {
    cause: 'transient',
    patterns: [
      /could not serialize access|server has gone away|Lost connection to|[Tt]oo many (?:connections|clients)/,
    ],
  },
  { cause: 'timeout', patterns: [/due to statement timeout|maximum statement execution time|exceeded time limit/] },
  {
    cause: 'duplicate',
    patterns: [/Key \(.{1,400}\) already exists/, /duplicate key|UNIQUE constraint failed|Duplicate entry|E11000/],
  },
  {
    cause: 'column-required',
    patterns: [
      /null value in column § .{0,200}violates not-null/,
      /Field § doesn't have a default value/,
      /NOT NULL constraint failed: §/,
      /Cannot insert the value NULL into column §/,
    ],
  },
  {
    cause: 'constraint',
    patterns: [
      /violates [\w -]{0,20}constraint|constraint (?:failed|fails)|constraint \S{1,200} is violated/i,
      /Column \S{1,200} cannot be null|Document failed validation/,
    ],
  },
  { cause: 'trigger', patterns: [/PL\/pgSQL function .{1,200} at RAISE|append[- ]only/] },
  {
    cause: 'denied',
    patterns: [/permission denied for|command denied to user|read-?only (?:transaction|database)|must be owner of/i],
  },
  {
    cause: 'misuse',
    patterns: [
      /is ambiguous|ambiguous column name|missing FROM-clause entry|Not unique table\/alias|must have (?:an|its own) alias/,
      /(?:in|without) (?:the )?GROUP BY|Invalid use of group function|misuse of aggregate|aggregate functions are not allowed/,
      /doesn't yet support|invalid input syntax for|different number of columns|same number of (?:result )?columns|Operand should contain|columns but \d+ values/,
    ],
  },
]
