// The flags of common programs. A missing entry only misses a hold, but a wrong one could cause a false hold.

import { memoized } from '../../events/memo.js'

export interface FlagSpec {
  /** The last of its spellings. */
  name: string
  /** `attached` is a value that can only be joined to the flag, as in `-i.bak`. */
  takes?: 'value' | 'attached'
}

const GREP = `-e|--regexp= -f|--file= -A= -B= -C|--context= -m|--max-count= -i|--ignore-case -n|--line-number`
const NODE_INSTALL = '-g|--global -D|--dev|--save-dev -E|--save-exact'
const PIP = '-r|--requirement= -e|--editable= -U|--upgrade -i|--index-url= -c|--constraint='
const CONTAINER = `-e|--env= -v|--volume= -p|--publish= -w|--workdir= -u|--user= --name= --network= --env-file=
  --entrypoint= --platform= --mount= -d|--detach -i|--interactive -t|--tty`
const COMPOSE = '-f|--file= -p|--project-name= --profile= --env-file= -d|--detach -v|--volumes -e|--env= -u|--user= -w='
const COPY = '-t|--target-directory= -S|--suffix= -r|-R|--recursive -f|--force'

/**
 * By program, or by program and subcommand. `|` separates spellings, `=` marks a flag that takes a value, and `?` one
 * whose value can only be attached.
 */
const FLAGS: Record<string, string> = {
  git: '-C= -c= --git-dir= --work-tree=',
  'git add': '-A|--all -u|--update -f|--force -n|--dry-run -p|--patch',
  'git branch': `-d|--delete -D -m|--move -c|--copy -C -f|--force -l|--list -a|--all -r|--remotes -u|--set-upstream-to=
    --sort= --format=`,
  'git checkout': '-b= -B= --orphan= -f|--force -t|--track -d|--detach -p|--patch',
  'git clean': '-f|--force -n|--dry-run -e|--exclude=',
  'git commit': `-m|--message= -F|--file= -C|--reuse-message= -c|--reedit-message= -t|--template= --trailer= --author=
    --date= --fixup= --squash= --cleanup= -n|--no-verify -a|--all -s|--signoff -S|--gpg-sign? -u|--untracked-files?`,
  'git config': '-l|--list -f|--file=',
  'git grep': GREP,
  'git log': '-n|--max-count= --grep= -S= -G= --author=',
  'git merge': '-m|--message= -F|--file= -s|--strategy= -X|--strategy-option=',
  'git mv': '-f|--force -n|--dry-run',
  'git pull': '-r|--rebase',
  'git push': '-f|--force -u|--set-upstream -d|--delete -n|--dry-run -o|--push-option= --repo=',
  'git rebase': '-i|--interactive -x|--exec= --onto=',
  'git restore': '-s|--source= -S|--staged -W|--worktree',
  'git rm': '-f|--force -n|--dry-run -r',
  'git stash': '-m|--message= -u|--include-untracked -a|--all',
  'git switch': '-c|--create= -C|--force-create= --orphan= -f|--force -t|--track -d|--detach',
  'git tag': '-m|--message= -F|--file= -l|--list -d|--delete -f|--force -a|--annotate -s|--sign --sort= --format=',
  'git worktree': '-b= -B= -f|--force',
  gh: '-R|--repo=',
  'gh pr': `-t|--title= -b|--body= -F|--body-file= -B|--base= -H|--head= -l|--label= -d|--draft --subject=`,
  'gh issue': '-t|--title= -b|--body= -F|--body-file= -l|--label=',
  'gh release': '-t|--title= -n|--notes= -F|--notes-file=',
  'gh api': '-X|--method= -f|--raw-field= -F|--field= -H|--header= -q|--jq=',
  glab: '-t|--title= -d|--description= -m|--message=',

  npm: `${NODE_INSTALL} -f|--force -w|--workspace= -C|--prefix= -s|--silent`,
  pnpm: `${NODE_INSTALL} -F|--filter= -C|--prefix|--dir= -r|--recursive -w|--workspace-root -s|--silent --loglevel=`,
  yarn: `${NODE_INSTALL} --cwd=`,
  bun: `${NODE_INSTALL} -F|--filter= --cwd= -e|--eval=`,
  'bun test': '-t|--test-name-pattern|--testNamePattern=',
  turbo: '-F|--filter=',
  jest: '-i|--runInBand -u|--updateSnapshot -t|--testNamePattern= -c|--config=',
  vitest: '-u|--update -t|--testNamePattern= -c|--config= --project= -w|--watch',
  tsc: '-p|--project= -b|--build -w|--watch',
  prettier: '-w|--write -c|--check --config= --ignore-path=',
  pip: PIP,
  uv: `${PIP} --directory= --project= --package= --with= --group= --extra= -p|--python=`,
  pytest: '-x|--exitfirst -k= -m= -n|--numprocesses= -p= -c= -v|--verbose -q|--quiet --tb= --maxfail=',
  tox: '-e|--env=',
  nox: '-s|--session=',
  nx: '-t|--targets|--target=',
  cargo: `-p|--package= --manifest-path= -F|--features= --target= -r|--release -j|--jobs= --all|--workspace --bin=
    --test= --profile=`,
  go: '-C= -run= -tags= -o= -timeout= -count= -p=',
  make: '-C|--directory= -f|--makefile|--file= -j|--jobs? -n|--just-print|--dry-run -B|--always-make -s|--silent',
  just: '-f|--justfile= -n|--dry-run',
  mvn: '-pl|--projects= -f|--file= -P=',
  gradle: '-x|--exclude-task= -p|--project-dir= --tests=',

  docker: '-H|--host= --context= -a|--all',
  ...Object.fromEntries(['rm', 'rmi', 'system', 'image', 'volume'].map((verb) => [`docker ${verb}`, '-f|--force'])),
  'docker build': '-f|--file= -t|--tag=',
  'docker compose': COMPOSE,
  'docker exec': CONTAINER,
  'docker run': CONTAINER,
  'docker-compose': COMPOSE,
  kubectl: '-n|--namespace= --context= --kubeconfig= -A|--all-namespaces -o|--output= -l|--selector= -c|--container=',
  'kubectl apply': '-f|--filename=',
  'kubectl delete': '-f|--filename=',
  helm: '-n|--namespace= --kube-context= -f|--values=',
  psql: '-c|--command= -f|--file= -d|--dbname= -h|--host= -U|--username= -p|--port= -v|--set=',
  mysql: '-e|--execute= -h|--host= -u|--user= -p|--password? -D|--database=',
  curl: '-X|--request= -H|--header= -d|--data= -o|--output= -k|--insecure -u|--user= -L|--location -s|--silent',
  wget: '-O|--output-document=',

  rm: '-r|-R|--recursive -f|--force',
  cp: COPY,
  mv: COPY,
  ln: COPY,
  install: `${COPY} -m|--mode= -o|--owner= -g|--group= -d|--directory`,
  chmod: '-R|--recursive',
  chown: '-R|--recursive',
  touch: '-d|--date= -r|--reference= -t=',
  truncate: '-s|--size= -r|--reference=',
  tee: '-a|--append',
  sed: '-i|--in-place? -e|--expression= -f|--file= -r|-E|--regexp-extended',
  perl: '-i? -E|-e= -M? -m? -I? -F?',
  awk: '-F= -v= -f|--file= -i=',
  jq: '-f|--from-file --indent=',
  yq: '-i|--inplace|--in-place -o=',
  rsync: '-e= --exclude= --include= -n|--dry-run',
  sort: '-k= -t= -o|--output=',
  patch: '-p|--strip= -i|--input= -d|--directory= -o|--output= -R|--reverse',
  cut: '-d= -f= -c= -b=',
  head: '-n|--lines= -c|--bytes=',
  tail: '-n|--lines= -c|--bytes= -f|--follow',
  grep: `${GREP} -r|-R|--recursive --include= --exclude= --exclude-dir=`,
  rg: `${GREP} -g|--glob= -t|--type= -T|--type-not= -r|--replace= --max-depth= --color= --sort= -M|--max-columns=`,
  xargs: '-I=',
}

/** Programs that take the flags of another. */
const RELATIVES: Record<string, string> = {
  egrep: 'grep',
  fgrep: 'grep',
  gawk: 'awk',
  ruby: 'perl',
  duckdb: 'psql',
  gsed: 'sed',
  gradlew: 'gradle',
  mvnw: 'mvn',
  mariadb: 'mysql',
  pip3: 'pip',
  podman: 'docker',
}

/** The flags of a program, such as `git`, or those that a subcommand adds, such as `git push`, by spelling. */
export const flagsOf = memoized((command): ReadonlyMap<string, FlagSpec> => {
  const key = command.replace(/^\S+/, (program) => (Object.hasOwn(RELATIVES, program) && RELATIVES[program]) || program)
  const entries = (Object.hasOwn(FLAGS, key) && FLAGS[key]?.split(/\s+/)) || []
  return new Map(
    entries.flatMap((entry) => {
      const spellings = entry.replace(/[=?]$/, '').split('|')
      const takes = entry.endsWith('=') ? 'value' : entry.endsWith('?') ? 'attached' : undefined
      const spec: FlagSpec = { name: spellings.at(-1) ?? '', takes }
      return spellings.map((spelling) => [spelling, spec] as const)
    }),
  )
})
