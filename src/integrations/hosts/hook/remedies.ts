/**
 * What to do about each error; the first match counts. They are matched as text because that is how they arrive: from
 * the log of an earlier hook, a server, SQLite or Node. A `transient` error is not likely to recur at the next hook.
 */
const REMEDIES: [pattern: RegExp, remedy: string, kind?: 'transient'][] = [
  // It comes first, since the rest of its message quotes the file.
  [/^Not all of this project's rules/, 'Run `hardwon rules check`, and mend what it lists.'],
  // The rest of its message quotes Node's loader, and says how to get SQLite.
  [/There is no SQLite/, 'Once SQLite is there, run `hardwon init`, so that hooks use the same Node and package.'],
  [
    /refused the token|There is no token|A token is one word|Other users can read/,
    "Get a token from the server's owner, and save it with `hardwon login`.",
  ],
  [
    /locked by another/,
    'Let the other process finish, such as a long `hardwon learn` or an open SQLite shell.',
    'transient',
  ],
  [/refused the name/, 'Start the server with --allow-host and the name by which you reach it.'],
  [/has no access to the scope/, 'Ask for a token with that scope, or name one of its own with --scope.'],
  [/certificate/, "Set NODE_EXTRA_CA_CERTS to the file of its authority's certificate, then run `hardwon login`."],
  [
    /no such route|not a Hardwon server|A redirect|server's URL/,
    "Check the server's URL, with its scheme and any path.",
  ],
  [
    /server at .* did not answer/,
    'Calls ran unchecked, and outcomes wait in the spool. For a distant server, raise HARDWON_TIMEOUT_MS.',
  ],
  [
    /server at |wait in the spool/,
    'Calls ran unchecked, and outcomes wait in the spool. Check the server and the way to it.',
  ],
  [/spool was refused/, 'If it recurs, bring this Hardwon and the server to the same version.', 'transient'],
  [/spool is full/, 'End the process that keeps the store locked, or free some space on its disk.'],
  [/full disk|ENOSPC/, 'Free some space on that disk.'],
  [/cannot be written|EACCES|EROFS/, 'Make the file and its folder writable, or set HARDWON_STORE to another file.'],
  [/is damaged|no SQLite file/, 'Run `hardwon recover`, which keeps the file and salvages what can be read.'],
  [/not a Hardwon store/, 'Set HARDWON_STORE to another file, or another schema.'],
  [
    /store postgres(?:ql)?:\/\//,
    "Check the database and its URL. `hardwon init --store URL` saves the URL's password for hooks.",
  ],
  [
    /cannot be opened|store must be|store is a file path/,
    'Set HARDWON_STORE to the path of a file, in a folder that you can write.',
  ],
  [/newer Hardwon/, 'Upgrade Hardwon, then run `hardwon init`.'],
  [/hook\.bundle|Cannot find module/, 'Reinstall Hardwon, then run `hardwon init`.'],
  [
    /deadline/,
    'The call ran unchecked. If it recurs, look for a slow disk under the store, or a host that sends no input.',
    'transient',
  ],
  [/is no host/, "Run `hardwon init` to rewrite the hook's command."],
  [/HARDWON_\w+ must be/, 'Correct that variable where the host is started.'],
  [
    /hook's input|must be|known format|longer than|nested|NUL character|not an ISO time/,
    'The host sent something that Hardwon cannot read, and the call ran. If it recurs, upgrade Hardwon.',
    'transient',
  ],
]

/** Whether an error is likely to recur at every hook until a person does something. */
export function isPersistent(message: string): boolean {
  return REMEDIES.find(([pattern]) => pattern.test(message))?.[2] !== 'transient'
}

/** What to do about an error of the store or of a hook. */
export function remedyFor(message: string): string {
  return (
    REMEDIES.find(([pattern]) => pattern.test(message))?.[1] ?? 'If it recurs, report it as a bug, with this message.'
  )
}
