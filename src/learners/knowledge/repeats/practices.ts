// Working practices that people ask for in so many wordings that the tellings share no word: "is this duplicated?" and
// "isn't there a library for that?" are one lesson. Whatever is not listed is grouped by its verb and object instead.

import { FINISH, type Patterns } from '../../../events/bindings.js'
import { pattern } from '../language/lexicon.js'

/** Each pattern is for lower-case text, and has no anchors, so that it can also pick the turns that are worth parsing. */
export interface Practice {
  /** Part of the item's id, so it never changes. */
  name: string
  /** The candidate's text. People seldom state a practice: they ask "are there tests?" or say "lint is failing". */
  wording: string
  /** Opens a request for it, from the verb on. A leading `just` or `only` has been cut. */
  asks?: RegExp
  /** Stands anywhere in a request, a question or a complaint. */
  hints?: RegExp
  /** Opens what follows `don't` or `never`. */
  bans?: RegExp
  /** When to show the words, if the agent's answers give no step to check. Without it, they are only for recall. */
  when?: Patterns
  /** It applies to nearly every change, so it is worth a hold, if the agent's answers show how it is met. */
  isStep?: true
}

/** Up to this many words. */
const gap = (words: number): string => String.raw`(?:[^\s,;]+ ){0,${words}}`
/** The end of a request, whether or not it has been cut from its turn. */
const END = String.raw`(?: too| as well| please| pls)?(?=$|[,;!?\n)]|\.(?!\w)| and | then )`

const TESTS = pattern`(?:tests?|specs|coverage)\b(?! (?:fail|(?:still |all )?pass|is |are (?:fail|pass)|file|suite|run|data|env|repo|server|helper|account|user))`
const WRITE = '(?:add(?:ed)?|writ(?:e|ten)|created?|included?|craft)'
const UPDATE = '(?:updated?|adapt|refresh|sync|revise|amend)'
const PR = String.raw`(?:prs?|mrs?|(?:pull|merge) requests?)\b`
const COMMENTS = String.raw`(?:comments?|threads?|feedback|findings|suggestions)\b`

/** `update the docs`, `is the changelog up to date?`, `and the README`. */
function keptCurrent(thing: string): Pick<Practice, 'asks' | 'hints'> {
  return {
    asks: pattern`(?:${UPDATE}|regenerate|(?:add|mention) (?:it |this |that )?(?:to|in)|(?:what|how) about) ${gap(2)}@?${thing}\b
      |the ${thing}(?:\.md)?${END}|${thing}(?:\.md)? (?:too|as well|update)${END}`,
    hints: pattern`\b${thing}\b\S* ${gap(3)}(?:updated|updating|up[- ]to[- ]date|in sync|outdated|out of date)\b`,
  }
}

/** `run the linter`, `did you lint?`, `lint is failing`. */
function checked(names: string): Pick<Practice, 'asks' | 'hints' | 'when' | 'isStep'> {
  return {
    asks: pattern`(?:re-?)?(?:run|fix) ${gap(2)}\W?${names}\b|${names}(?:${END}| (?:pass(?:es)?|before|after|first)\b)`,
    hints: pattern`\b${names}\W? ${gap(2)}(?:fail\w*|errors?|broken|complain\w*|issues|warnings)\b`,
    when: FINISH,
    isStep: true,
  }
}

/** Tried in order, so a narrow practice comes before the wider one that its words also fit. */
export const PRACTICES: readonly Practice[] = [
  // Tests
  {
    name: 'tests first',
    wording: 'Write a failing test before the code that makes it pass.',
    asks: pattern`${WRITE} ${gap(2)}(?:tests? first|failing ${gap(1)}tests?)\b|reproduce ${gap(3)}(?:with|in) a test`,
    hints: pattern`\btdd\b|\btest-(?:driven|first)\b|\bfirst ${WRITE} ${gap(3)}${TESTS}|\btests? ${gap(4)}(?:should fail|fails? (?:first|before))`,
  },
  {
    name: 'useful tests',
    wording: 'Keep only tests that check our own behaviour, and none that repeat another.',
    hints: pattern`\b(?:useless|pointless|meaningless|redundant|trivial|tautological|duplicated?|duplicating|not (?:so |very )?useful) ${gap(1)}\S*tests?\b
      |\btests? duplication|\btests\b.{0,40}\b(?:duplicat|redundant|useful|meaningful|pointless)|\btests ${gap(1)}(?:really|actually|just|only) test`,
    when: FINISH,
  },
  {
    name: 'no weakened tests',
    wording: 'Do not skip, delete or weaken a test to make it pass.',
    bans: pattern`(?:skip|disabl|delet|remov|weaken|comment out|chang)\w* ${gap(2)}(?:tests?|assertions?)\b`,
  },
  {
    name: 'no mocks',
    wording: 'Test against the real thing, not a mock.',
    hints: /\b(?:no|without|too many) mock/,
    bans: pattern`(?:(?:use|add) ${gap(1)})?mock`,
  },
  {
    name: 'add tests',
    wording: 'Add tests for each new behaviour and each fix.',
    asks: pattern`${WRITE} (?:or \w+ )?${gap(4)}${TESTS}|(?:do (?:we|you) (?:have|need)|is there|are there|need|where are|(?:what|how) about) ${gap(3)}${TESTS}
      |does \S+ have ${gap(1)}tests|cover ${gap(2)}with ${gap(2)}tests?\b|(?:the |no |unit )?tests${END}`,
    hints: pattern`\bcovered by ${gap(2)}tests?\b|\b(?:didn'?t|did not) ${WRITE} ${gap(3)}${TESTS}`,
    when: FINISH,
  },
  {
    name: 'try it for real',
    wording: 'Try the change yourself, end to end, before calling it done.',
    asks: pattern`(?:run|do|perform(?:ed)?|try) ${gap(4)}(?:e2es?|end[- ]to[- ]end|smoke tests?|manual (?:tests?|testing|qa))\b
      |(?:test|try|verify|check) ${gap(2)}(?:yourself|manually|for real|end[- ]to[- ]end)\b`,
    hints: /\b(?:did|have) you (?:\w+ly |even )?(?:test(?:ed)?|tr(?:y|ied)|verif(?:y|ied)) (?:it|this|that)\b/,
    when: FINISH,
  },
  {
    name: 'look at the page',
    wording: 'Check the change in a browser.',
    asks: pattern`(?:test|verify|check|validate|try|confirm) ${gap(4)}(?:in (?:the|a) browser|visually|(?:with|using|via|in) (?:the )?(?:playwright|puppeteer|chrome|screenshots?))
      |use (?:the )?(?:playwright|puppeteer|chrome|browser)\b|take ${gap(1)}screenshots?`,
    when: FINISH,
  },

  // Checks
  {
    name: 'lint',
    wording: 'Run the linter, and fix what it finds.',
    ...checked('lint(?:er|ing|s)?|eslint|ruff|clippy|biome|rubocop'),
  },
  { name: 'format', wording: 'Run the formatter.', ...checked('formatter|fmt|gofmt|prettier') },
  {
    name: 'type check',
    wording: 'Run the type checker, and fix what it finds.',
    ...checked('type[- ]?check(?:er|s|ing)?|tsc|mypy|pyright'),
  },
  {
    name: 'run tests',
    wording: 'Run the tests after a change.',
    // A bare "run the tests" is a routine command.
    hints: pattern`\b(?:did you|have you|forg[eo]t to|remember to|always|make sure (?:to|you)) ${gap(1)}(?:re-?)?run ${gap(3)}tests?\b
      |\brun ${gap(3)}tests? ${gap(1)}(?:before|after|first)\b|\b(?:make sure|ensure) ${gap(3)}tests? ${gap(1)}pass`,
    when: FINISH,
    isStep: true,
  },
  {
    name: 'build',
    wording: 'Make sure that the project builds after a change.',
    hints: pattern`\b(?:did you|have you|forg[eo]t to|remember to|always) (?:run (?:the |a )?)?(?:re)?buil[dt]\b
      |\b(?:make sure|ensure|check that) ${gap(2)}(?:still )?(?:builds|compiles|build (?:passes|works|succeeds))\b`,
    when: FINISH,
    isStep: true,
  },
  {
    name: 'check locally',
    wording: 'Run the checks locally before leaving them to CI.',
    hints: pattern`\blocally\b.{0,60}\b(?:before|instead of|rather than|without) ${gap(3)}(?:push|wait|ci\b)`,
    when: 'git push',
  },
  {
    name: 'earlier failures',
    wording: 'Fix a failing check even if it failed before your change.',
    hints: pattern`\bfix\b.{0,40}\bpre-?existing\b|\b(?:even if|don'?t care (?:if|that)) ${gap(3)}(?:pre-?existing|unrelated)\b`,
    when: FINISH,
  },
  {
    name: 'watch CI',
    wording: 'After a push, wait for CI to pass.',
    asks: /(?:wait for|watch|monitor|poll|keep an eye on) (?:the )?(?:ci|checks|pipeline)\b/,
    hints: pattern`\b(?:make sure|ensure|until) (?:the )?(?:ci|checks|pipeline) ${gap(1)}(?:pass|green)`,
    when: 'git push',
  },
  {
    name: 'no bypassed checks',
    wording: 'Fix what a check finds; do not bypass or silence it.',
    bans: pattern`${gap(3)}\W{0,4}(?:no-verify|eslint-disable|ts-ignore|nolint|noqa)|(?:bypass|suppress|silenc)\w* ${gap(2)}(?:hook|check|lint|warning|error)`,
  },

  // What changes with the code
  {
    name: 'changelog',
    wording: 'Update the changelog with each change.',
    ...keptCurrent('change ?log|release notes'),
    hints: pattern`${keptCurrent('change ?log').hints as RegExp}|\b${WRITE} ${gap(2)}(?:change ?log|changeset)`,
    when: FINISH,
    isStep: true,
  },
  {
    name: 'version',
    wording: 'Bump the version with the change.',
    asks: pattern`(?:bump|increment)\w* ${gap(2)}versions?\b(?! (?:of|to)\b)|(?:the )?version bump`,
    when: 'git push',
  },
  {
    name: 'API spec',
    wording: 'Keep the API specification in step with the code.',
    ...keptCurrent('openapi|swagger'),
    when: FINISH,
  },
  {
    name: 'docs',
    wording: 'Check whether the docs need updating after a change.',
    ...keptCurrent('docs|documentation|readme'),
    when: FINISH,
  },
  {
    name: 'plan',
    wording: 'Keep the plan up to date with what has been done.',
    asks: pattern`${UPDATE} ${gap(4)}@?(?:plan|checklist|todo list)\b|(?:tick|check) off\b|mark ${gap(3)}(?:as )?(?:done|completed?)\b`,
    when: FINISH,
  },
  {
    name: 'record learnings',
    wording: 'Write down what was learned, for later sessions.',
    asks: pattern`(?:${UPDATE}|${WRITE}|record|save|capture|document|log) ${gap(3)}(?:learnings|lessons learned|what (?:you|we)(?:'ve| have)? learn\w+)\b`,
    when: FINISH,
  },
  {
    name: 'translations',
    wording: 'Keep the translations in step with the change.',
    ...keptCurrent('translations?|locales?|i18n'),
    when: FINISH,
  },
  {
    name: 'PR description',
    wording: "Keep the pull request's description up to date.",
    asks: pattern`${UPDATE} ${gap(1)}${PR} (?:description|body|title|summary)`,
    when: 'git push',
  },

  // The code
  {
    name: 'reuse',
    wording: 'Reuse existing code and libraries; do not duplicate them.',
    asks: pattern`(?:re-?use|use) ${gap(1)}existing\b|de-?dup|(?:is|isn'?t) there ${gap(2)}(?:library|helper|util\w*|package) (?:to|for|that)\b
      |(?:there'?s|we) already (?:have )?${gap(3)}(?:helper|util|component|function)`,
    hints: pattern`\b(?:duplications?|(?:de)?duplicated? (?:the )?(?:code|logic|functions?)|reinvent\w*|copy[- ]?past(?:ed|ing) code)\b
      |\b(?:code|logic|this|that|functions?|it)\b.{0,40}\b(?:duplicated|replicat\w+|(?:repeated|copied) (?:multiple|several|many|\d+) times)\b`,
    bans: /(?:duplicat|repeat)\w* (?:the )?(?:code|logic|yourself)|reinvent|re-?implement/,
    when: FINISH,
  },
  {
    name: 'follow conventions',
    wording: 'Follow the patterns that the project already uses.',
    asks: pattern`(?:follow|match|stick (?:to|with)|use) ${gap(1)}(?:existing|same|established|project'?s?|codebase'?s?) ${gap(1)}(?:patterns?|conventions?|style)\b`,
    hints: pattern`\b(?:in|(?:not|be|keep \w+|make \w+) )consistent with ${gap(1)}(?:rest|other|existing)\b|\b(?:like|as|how) we do (?:it )?(?:elsewhere|everywhere|in (?:the )?other)`,
  },
  {
    name: 'stay in scope',
    wording: 'Change only what was asked for.',
    asks: pattern`(?:change|touch|do) (?:only )?what (?:i|was) ask|(?:revert|undo|remove) ${gap(1)}unrelated\b`,
    hints: /\bi (?:didn'?t|did not|never) ask(?:ed)? (?:you )?(?:for|to)\b|\bscope creep\b/,
    bans: pattern`(?:chang|touch|modif|refactor|edit)\w* (?:anything else|(?:any )?(?:other|unrelated) )`,
  },
  {
    name: 'no hidden errors',
    wording: 'Let an error show; do not swallow it or fall back silently.',
    hints:
      /\b(?:no|remove) (?:the )?silent (?:fail|fallback|catch)|\bfail (?:loud|hard|fast)|\bswallow\w* (?:the |an? )?(?:err|exception)/,
    bans: /swallow|(?:fail|ignor|fall back)\w* (?:\w+ )?silently|silently/,
  },
  {
    name: 'no secrets',
    wording: 'Keep secrets out of code, commits and logs.',
    bans: pattern`(?:commit|log|print|expos|leak|hard-?cod)\w* ${gap(2)}(?:secrets?|credentials|passwords?|(?:api|private) keys?|\W?\.env\b)`,
  },
  {
    name: 'same problem elsewhere',
    wording: 'After a fix, look for the same problem elsewhere.',
    hints: pattern`\b(?:check|look|search|grep|scan|sweep|review|see|are there|do we have|is there|any)\b.{0,60}\b(?:elsewhere|(?:anywhere|everywhere) else
      |(?:other|more|all(?: the)?|remaining|similar) (?:\w+ )?(?:places|usages|occurrences|instances|call ?sites|callers)|(?:whole|entire|rest of the) code ?base)\b`,
    when: FINISH,
  },
  {
    name: 'regressions',
    wording: 'Review the changes for regressions and breaking changes.',
    hints: pattern`\b(?:review|check|look|make sure|ensure|verify|any|no|without)\b.{0,60}\b(?:breaking changes?|regressions|side[- ]effects)\b
      |\b(?:make sure|ensure|check) ${gap(3)}(?:break|broke) anything`,
    bans: /(?:introduc|caus)\w* .{0,20}(?:breaking|regression)|break (?:any|existing)/,
    when: FINISH,
  },
  {
    name: 'simplicity',
    wording: 'Keep the solution simple.',
    asks: /keep (?:it|this|things) (?:simple|minimal)/,
    hints: /\bover-?(?:engineer|complicat)|\btoo (?:complex|complicated)\b/,
    bans: /over-?(?:engineer|complicat)/,
  },
  {
    name: 'root cause',
    wording: 'Choose the lasting solution, not a workaround.',
    asks: pattern`(?:fix|address) ${gap(1)}(?:root cause|underlying)`,
    hints: pattern`\b(?:no|not an?|without) (?:hacks?|workarounds?|band-?aids?|quick fix)|\b(?:proper|long[- ]term) (?:fix|solution)
      |\b(?:best|right)\b.{0,40}\blong[- ]term\b|\blong[- ]term\b.{0,60}\bbest\b`,
    bans: pattern`work around|paper over|(?:(?:use|add) ${gap(1)})?(?:hack|workaround)`,
  },
  {
    name: 'no compatibility code',
    wording: 'Add no code for backward compatibility.',
    hints: pattern`\b(?:no|(?:don'?t|do not) (?:need|care about|want)|remove|drop) ${gap(3)}backwards?[- ]compat`,
    bans: pattern`${gap(4)}backwards?[- ]compat|(?:keep|add|support) ${gap(1)}(?:legacy|fallbacks?|shims?)\b`,
  },
  {
    name: 'no dead code',
    wording: 'Remove code that is no longer used.',
    asks: pattern`(?:remove|delete|clean ?up|drop|get rid of) ${gap(2)}(?:dead code|unused|leftover)`,
    when: FINISH,
  },
  {
    name: 'no debug output',
    wording: 'Remove debugging output when done.',
    asks: pattern`(?:remove|delete|clean ?up|you left) ${gap(2)}(?:debug(?:ging)? (?:logs?|logging|prints?|output|statements?|code)|\W?console\.log)`,
    when: FINISH,
  },
  {
    name: 'no scratch files',
    wording: 'Delete temporary files when done.',
    asks: pattern`(?:remove|delete|clean ?up|you left) ${gap(3)}(?:temp(?:orary)?|tmp|scratch|throw-?away) ${gap(1)}(?:files?|scripts?|folders?)\b`,
    when: FINISH,
  },
  {
    name: 'no placeholders',
    wording: 'Finish the work; leave no stub or placeholder.',
    hints: pattern`\bno (?:more )?(?:stubs|placeholders|todos)\b`,
    bans: pattern`(?:leav|us|add)\w* ${gap(2)}(?:stubs?|placeholders?|todos?)\b|stub\b`,
    when: FINISH,
  },
  {
    name: 'fewer comments',
    wording: 'Write no comment that only repeats the code.',
    hints: /\b(?:unnecessary|useless|obvious|redundant|verbose|too many|excessive) comments\b/,
    bans: pattern`(?:add|writ|leav)\w* ${gap(2)}comments\b`,
    when: FINISH,
  },
  {
    name: 'no hard-coded values',
    wording: 'Do not hard-code values.',
    hints: pattern`\b(?:why|no|instead of|remove) ${gap(3)}hard-?cod|\bmagic (?:numbers?|strings?)`,
    bans: /hard-?cod/,
  },
  {
    name: 'strong types',
    wording: 'Use precise types.',
    hints: pattern`\b(?:use|using) ${gap(2)}(?:(?:strong|proper|real|branded) types?|typed)\b|\b(?:no|remove|why) ${gap(2)}(?:\x60any\x60|as any\b)`,
    bans: pattern`(?:use|using|cast\w*) ${gap(1)}(?:\x60any\x60|as any\b|any(?: types?)?${END})`,
  },
  {
    name: 'no dashes',
    wording: 'Use no em dashes.',
    hints: pattern`\b(?:no|remove|without) ${gap(2)}em[- ]?dash`,
    bans: pattern`${gap(3)}em[- ]?dash`,
  },
  {
    name: 'no emoji',
    wording: 'Use no emoji.',
    hints: pattern`\b(?:no|remove|without) ${gap(2)}emoji`,
    bans: pattern`${gap(3)}emoji`,
  },
  {
    name: 'portability',
    wording: 'Make it work on every operating system.',
    hints:
      /\b(?:should|must|make sure it) (?:also )?(?:be cross[- ]platform|works? on (?:(?:any|all|every) (?:os|operating system|platform)|(?:\w+,? ){0,3}windows))/,
  },

  // Commits and pull requests
  {
    name: 'draft PR',
    wording: 'Open pull requests as drafts.',
    asks: pattern`(?:(?:open|create|raise|launch|make|put up) )?(?:an? )?draft ${PR}|(?:open|create|raise|make|mark|keep) ${gap(2)}(?:${PR}|it) (?:as |in )?(?:a )?draft`,
    isStep: true,
  },
  {
    name: 'own branch',
    wording: 'Commit on a new branch.',
    asks: pattern`(?:create|make|start|use|cut) an? (?:(?:new|feature|separate|fresh) )?branch\b|(?:commit|do|put|work) ${gap(2)}(?:on|in|to) an? (?:new|feature|separate) branch`,
    bans: pattern`(?:commit|push|work)\w* ${gap(2)}(?:to|on) (?:main|master)\b`,
  },
  {
    name: 'fresh branch',
    wording: 'Bring in the latest main branch before starting.',
    asks: pattern`(?:pull|fetch|sync) ${gap(3)}(?:main|master|latest) (?:first|before)\b|branch (?:off|from) (?:of )?(?:the )?latest\b`,
  },
  {
    name: 'only own files',
    wording: 'Commit only the files that belong to the change.',
    asks: pattern`(?:commit|stage) (?:(?:only|just) ${gap(1)}(?:your|our|relevant|related)|your own|${gap(2)}files (?:that )?(?:you|we))\b`,
    hints: pattern`\b(?:should(?:n'?t| not) (?:be|have been)|was(?:n'?t| not) meant to be) (?:committed|checked in)\b`,
    bans: pattern`(?:commit|stag|check in)\w* ${gap(2)}(?:files?|folders?|artifacts?|reports?|outputs?|(?<=unrelated )changes)\b`,
    when: 'git add',
  },
  {
    name: 'separate commits',
    wording: 'Give each logical change a commit of its own.',
    asks: pattern`(?:commit|do|make|use|create|organi[sz]e|split|group) ${gap(5)}(?:atomic|separate|logical|small|multiple|individual|granular|meaningful) ${gap(1)}commits\b
      |(?:organi[sz]e|split|group) the commits\b|commit ${gap(1)}(?:separately|one by one|as you go|after each)`,
    hints: /\bone commit (?:per|for each)\b/,
  },
  {
    name: 'no attribution',
    wording: 'Add no co-author or AI attribution to commits and pull requests.',
    hints: pattern`\b(?:no|without|remove|drop) ${gap(2)}\W?(?:co-?author|(?:ai|claude) attribution)`,
    bans: pattern`${gap(4)}\W?(?:co-?author|(?:ai|claude) attribution)`,
  },
  {
    name: 'commit format',
    wording: "Follow the project's format for commit messages.",
    asks: pattern`(?:use|follow) ${gap(2)}(?:conventional[- ]commit|commit(?: message)? (?:format|conventions?|style)\b)`,
  },
  {
    name: 'link the issue',
    wording: 'Link commits and pull requests to their issue.',
    asks: pattern`(?:link|reference|mention) ${gap(3)}(?:issue|ticket)s?\b.{0,20}\b(?:commit|${PR})|link ${gap(1)}(?:commits?|${PR}) to ${gap(2)}(?:issue|ticket)`,
  },
  {
    name: 'answer reviews',
    wording: 'Answer each review comment.',
    asks: pattern`(?:repl(?:y|ied)|respond(?:ed)?) ${gap(6)}(?:comments?|threads?|reviewers?)\b|resolved? ${gap(3)}(?:threads?|conversations)\b
      |mark ${gap(3)}(?:comments?|threads?) as resolved`,
    when: 'git push',
  },
  {
    name: 'judge reviews',
    wording: 'Check that review feedback is right before acting on it.',
    asks: pattern`(?:eval(?:uate)?|assess|triage) ${gap(3)}${COMMENTS}`,
    hints: pattern`\b${COMMENTS}.{0,60}\b(?:valid(?:ity)?|legit\w*|you agree|worth (?:fixing|addressing))\b|\bvalid ${COMMENTS}`,
  },
  {
    name: 'delete merged branches',
    wording: 'Delete a branch once it is merged.',
    asks: pattern`(?:delete|clean(?: ?up)?|remove|prune) ${gap(1)}(?:local|remote|merged|stale|old) ${gap(3)}(?:branch|worktree)`,
    when: 'gh pr merge',
  },
  {
    name: 'user merges',
    wording: 'Leave merging to the user.',
    asks: /i(?:'ll| will) merge\b|leave (?:the )?merging to me/,
    bans: pattern`merge(?: it| the ${PR}| yourself)?${END}`,
    when: 'gh pr create',
  },
  {
    name: 'track follow-ups',
    wording: 'File an issue for work that is put off.',
    asks: pattern`(?:file|log|create|open|add|raise|write|capture|make) (?:me )?(?:an?|the|this as an?) (?:(?:new|follow[- ]?up|separate|github|gh|gitlab|linear|jira) ){0,3}
      (?:issue|ticket|todo(?! list)|(?<=linear |jira )\w+|(?<=(?:file|log) an? )bug)\b`,
  },
  {
    name: 'no push unasked',
    wording: 'Do not push until asked.',
    bans: pattern`push(?:ing)?(?: it| this| anything)?(?:${END}| until| without| unless)`,
  },
  {
    name: 'no commit unasked',
    wording: 'Do not commit until asked.',
    bans: pattern`commit(?:ting)?(?: it| this| anything)?(?:${END}| until| without| unless)`,
  },

  // How the agent works
  {
    name: 'ask first',
    wording: 'Ask about whatever is unclear before starting.',
    asks: pattern`ask (?:me )?${gap(2)}(?:questions?\b|(?:if|when) ${gap(3)}(?:unsure|unclear|not sure|in doubt)|first\b|before\b)|interview me\b`,
  },
  {
    name: 'plan first',
    wording: 'Show a plan before changing any code.',
    hints: pattern`\b(?:plan|proposal|approach) ${gap(2)}(?:first${END}|before (?:you )?(?:implement|cod|chang|start|mak|writ|do))`,
  },
  {
    name: 'read the instructions',
    wording: "Read the project's instruction files, and follow them.",
    asks: pattern`(?:re-?)?(?:read|follow(?:ed)?|respect|obey) ${gap(4)}\W?(?:(?:claude|agents|gemini|contributing)\.md|contributing guide)`,
  },
  {
    name: 'keep going',
    wording: 'Go on to the end without stopping to ask.',
    bans: pattern`stop(?:${END}| (?:until|till|to ask|between)\b)|ask(?:ing)?(?: me)? (?:for permission|whether to continue|if you should)`,
  },
  {
    name: 'answer only',
    wording: 'Answer a question without changing any code.',
    asks: pattern`answer(?: (?:the|my) question)?${END}`,
    hints: /\b(?:just|only) asking\b|\bit was (?:just |only )?a question\b/,
    bans: pattern`(?:(?:make|do) ${gap(2)}(?:changes|edits)|(?:change|edit|write|touch|modify) (?:any(?:thing| code| files)|(?:the )?code))(?: yet)?${END}`,
  },
  {
    name: 'read the docs',
    wording: "Look it up in the library's documentation instead of assuming.",
    asks: pattern`(?:read|check|consult|search|look (?:at|in|up)) ${gap(1)}(?:official|latest|upstream|online|library'?s?|their) (?:docs|documentation)\b
      |(?:search|research|look it up) (?:on )?(?:the )?(?:web|internet|online)\b`,
  },
  {
    name: 'subagents',
    wording: 'Hand work that stands apart to subagents.',
    asks: pattern`(?:use|spawn|launch|spin up|delegate (?:\w+ )?to) ${gap(2)}(?:sub[- ]?agents?|(?:parallel|background) agents|agents in parallel)\b`,
  },
  {
    name: 'no own server',
    wording: 'Do not start the development server; the user runs it.',
    hints: /\b(?:i (?:already )?have the|the) (?:dev )?server (?:is )?already running\b/,
    bans: pattern`(?:re)?(?:start|run|launch)\w* ${gap(1)}(?:dev(?:elopment)? )?server\b`,
  },
  {
    name: 'brevity',
    wording: 'Keep what you write short.',
    asks: pattern`(?:be|keep (?:it|them|\w+ \w+)|make (?:it|them|this)) (?:more |much )?(?:concise|brief|succinct|short(?:er)?|terse)\b`,
    hints: /\btoo (?:verbose|wordy)\b/,
  },
  {
    name: 'no invention',
    wording: 'Do not guess or invent; say so if you find nothing.',
    hints: /\bno (?:guessing|hallucinat)|\b(?:you are|you're) (?:hallucinat|making (?:things|stuff|that) up)/,
    bans: /hallucinat|guess|invent|fabricat|mak\w+ (?:\w+ )?up\b/,
  },
]
