// What some words are about: the way of working, or the thing that is being built today. For normalised text.

import { pattern } from './lexicon.js'

/** The way of working, as opposed to the thing that is being built. */
export const PRACTICE = pattern`\b(?:commit(?:s|ting)?|push(?:es|ing)?|prs?|pull requests?|branch(?:es)?|rebas\w+|squash\w*|amend\w*|merg(?:e|es|ing)|git|stash\w*
  |tests?|testing|tdd|mock\w*|lint\w*|formatt\w+|type ?check\w*|ci|deploy\w*|releas\w+|publish\w*|changelog|changesets?|bump|docs|documentation|docstrings?|readme
  |comments?|dependenc\w+|librar(?:y|ies)|lock ?files?|migrations?|secrets?|credentials|prod|production|generated|hard-?cod\w+|magic (?:numbers|strings)
  |types|casts?|casting|imports?|exports|naming|english|spelling|emojis?|em[- ]?dash\w*|semicolons|tabs|\w+case|co-?author\w*|attribution
  |functions|classes|variables|abstractions|ternaries|assertions?|workarounds?|hacks?|fallbacks|backwards?[- ]compat\w+|placeholders|todos|dead code
  |sub-?agents?|worktrees?|sudo)\b`

/** The agent is to wait for the person. */
export const CONSENT = /\b(?:without (?:asking|checking with|telling|my|permission|approval)|unless i)\b/

/** How the agent conducts itself. These need no object. */
export const CONDUCT = pattern`\b(?:hallucinat\w+|guess(?:ing)?|assum(?:e|ing)|speculat\w+|(?:make|making) (?:\w+ )?up|invent(?:ing)?|fabricat\w+|lie|lying
  |apologi[sz]\w+|over-?(?:engineer|complicat)\w*|cheat\w*|without checking)\b|${CONSENT}`

/** One place in the code, one ticket, or the thing that was just made. */
export const PARTICULAR = pattern`\b(?:lines? \d|l:?\d{2,}|(?:step|phase|option|task|session|scenario|item) (?:\d|[a-d]\b))|#\d|\.\w{1,4}:\d|https?://
  |\b(?:th(?:is|ese|ose)|that(?= one\b))\b(?! (?:repo|repository|project|codebase|team|machine|way))|\b(?:for|in) (?:the|our) (?:current|next)\b|\b(?:above|below)\W*$`

/** The writer proposes, wonders or reports, and lays down no rule. */
export const TENTATIVE = pattern`\b(?:let'?s|consider|maybe|perhaps|probably|might|i (?:think|guess|wonder|want(?! you)|need(?! you)|see|got|tried|noticed)|i'm|i am|not sure
  |what if|how about|we (?:could|can(?!\W*$)|will|are|need to))\b`

/** What a program or a screen should do is a design, however firmly it is put. */
export const DESIGN = pattern`\b(?:buttons?|modals?|dialogs?|pop-?ups?|tooltips?|sidebar|dropdown|spinner|banner|toast|icons?|the (?:page|screen|user|ui|menu|list|field|column|flag))\b
  |^(?:(?:always|never|don't|do not) )(?:show|display|render|hide|print|return|exit|redirect|open the|fall ?back|default to)\b`
