import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { redact, redactValue } from './redact.js'

const HIDDEN = '[redacted]'
const PASSWORD = ['hunter', '2', 'Xy'].join('')
const body = (length: number) => 'aB3dE5gH7jK9mN1pQ'.repeat(20).slice(0, length)
const edge = (side: string, kind = 'RSA ') => `-----${side} ${kind}PRIVATE ${'KEY'}-----`
const lines = (text: string) =>
  text
    .trim()
    .replaceAll('#{', '$' + '{')
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n'))

/** `§` marks where the secret stands, `⏎` a line end and `#{` a shell expansion. */
const PLACES = lines(String.raw`
PASSWORD=§ ./run
PGPASSWORD=§ psql -h db -c "select 1"
export GITHUB_TOKEN="§" && gh pr list
STRIPE_KEY=§;ls
(DB_PASS=§)
MYSQL_PWD='§' mysql
SECRET_KEY_BASE=§⏎PORT=80
echo "APP_SECRET=§" >> .env; echo APP_SECRET=§>>.env
docker run -e "DB_PASSWORD=§" -e TOKEN=§ app
echo #{DB_PASSWORD:-§} done
$env:API_KEY = "§"
ENV DB_PASSWORD §
kubectl create secret generic db --from-literal=password=§ -n prod
aws configure set aws_secret_access_key § --profile x
//registry.example.com/:_authToken=§
machine example.com login me password §
db:⏎  password: §⏎  port: 5432
password: § # rotate
password: |⏎  §⏎port: 1
- name: DB_PASSWORD⏎  value: §
client_secret = "§"
password: str = "§"
const apiKey = '§';
os.environ["API_TOKEN"] = "§"
'password' => '§',
connect(user="me", password="§")
{"apiKey":"§","model":"m"}
{"token": "§"}
{"name":"X_TOKEN","value":"§"}
["login", "--password", "§", "-v"]
<password>§</password>
<add key="ApiKey" value="§" />
java -Dspring.datasource.password=§ -jar a.jar
tool --password § next
tool --password \⏎  § next
tool --token=§ next
tool --api-key '§' next
mysql -u root -p§ shop
mysql -e "select 1; select 2" -p'§' shop
echo "mysql"; /usr/bin/mysqldump -p§ shop
sh -c "mysql -p§" && mkdir -p out
curl -u me:§ https://example.com
curl -sSu "me:§" https://example.com
curl https://example.com \⏎  --user 'me:§'
sshpass -p § ssh -p 22 host
docker login -u me -p § example.com
echo § | docker login --password-stdin
redis-cli -h cache -a § ping
openssl rsa -passin pass:§ -in a.pem
curl -H "Authorization: Bearer §" https://example.com
curl -H 'authorization: token §' -v
Proxy-Authorization: Basic §⏎Host: a
Authorization: §
{"Authorization": "Bearer §"}
curl -H "X-Api-Key: §" -v
curl -H "PRIVATE-TOKEN: §" -v
sent Bearer § upstream
psql postgres://me:§@db:5432/shop -c "select 1"
redis://:§@cache
git clone https://me@corp.example:§@example.com/a/b.git
https://example.com/a?access_token=§&page=2
https://example.com/a?x=1&token=§&page=2
https://example.com/a?sig=§&se=1
me:§@tcp(db:3306)/shop
Server=db;User Id=me;Password=§;Encrypt=true
Driver=x;UID=me;PWD=§;
AccountName=a;AccountKey=§;EndpointSuffix=b
host=db password=§ dbname=shop
CREATE USER 'a'@'%' IDENTIFIED BY '§';
ALTER USER a IDENTIFIED WITH caching_sha2_password BY '§';
CREATE USER a IDENTIFIED BY §;
ALTER ROLE a WITH ENCRYPTED PASSWORD '§' VALID UNTIL 'infinity'
SET PASSWORD FOR 'a'@'b' = '§'
UPDATE users SET password = '§' WHERE id = 1
`)

const ORDINARY = lines(`
mkdir -p dir && ssh -p 22 host && docker run -p 80:80 -u 1000:1000 app
mysql -u root -p shop
find /var/lib/mysql -print
docker run --name mysql -p3306:3306 mysql
max_tokens=100 --max-tokens 5 MAX_TOKENS=4096
token: string⏎login(password: string, apiKey?: string): void
{ password: input.password, apiKey: apiKey, secret: readSecret() }
def create(name, password=None):⏎  connect(password=password)
const token = await getToken()
GITHUB_TOKEN=$GITHUB_TOKEN gh api
API_KEY="#{API_KEY}" TOKEN=$(cat file) run
token: #{{ secrets.GITHUB_TOKEN }}
echo #{API_TOKEN:?is unset} #{API_TOKEN:+set}
curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://example.com
headers = {"Authorization": "Bearer " + token, "Accept": "a"}
postgres://me:#{DB_PASSWORD}@db/shop
PWD=/home/me/app OLDPWD=/tmp SSH_KEY=~/.ssh/id_ed25519
id = Column(Integer, primary_key=True)
PRIMARY_KEY=id CACHE_KEY=v2
commit 3f786850e387550fdab836ed7e6dc881de23001b
key: 123e4567-e89b-12d3-a456-426614174000
Unexpected token: }⏎SyntaxError: Unexpected token 'export'
FATAL: password authentication failed for user "me"
Access denied for user 'me'@'host' (using password: YES)
File content (30000 tokens) exceeds maximum allowed tokens (25000)
error: unknown flag: --token⏎Usage: tool
the --password flag is required
      --token string   the token to use
docker login --password-stdin -u me && gh auth login --with-token file
grep "PASSWORD=" .env | grep -v "x"; grep PASSWORD= .env; sed "s/API_KEY=.*//" .env
read -p "Password: " answer && echo "ok"
password: must be at least 8 characters
cat: /etc/passwd: Permission denied
--- PASS: TestLogin2 (0.00s)
git@github.com:owner/name.git ssh://git@host:22/a
http://localhost:3000/@scope/name https://example.com/a?email=a@b.example
Basic authentication and Bearer tokens
task-management-for-the-whole-team sk-learn npm_config_registry hf_hub_download
SELECT password FROM users WHERE key = 'a'
nextPageToken: "CiAKGjBpNDd2Nmp2Zml2cXRwYjBp"
`)

const TOKENS = [
  ...['ghp', 'gho', 'github_pat', 'npm', 'hf', 'sk_live', 'rk_test', 'whsec', 'dop_v1'].map(
    (prefix) => `${prefix}_${body(36)}`,
  ),
  ...['glpat', 'sk', 'sk-proj', 'sk-ant-api03', 'xoxb-12-34', 'xapp-1', 'GOCSPX'].map(
    (prefix) => `${prefix}-${body(40)}`,
  ),
  ...['AIza', 'ya29.', 'pypi-AgEI', `SG.${body(22)}.`].map((prefix) => prefix + body(35)),
  `AKIA${body(16).toUpperCase()}`,
  `eyJ${body(17)}.eyJ${body(30)}.${body(43)}`,
]

describe('redact', () => {
  it.each(PLACES)('removes the secret and nothing else from %j', (place) => {
    expect(redact(place.replaceAll('§', PASSWORD))).toBe(place.replaceAll('§', HIDDEN))
  })

  it.each(PLACES.filter((place) => !place.includes('\n')))(
    'keeps JSON valid around %j, however often encoded',
    (place) => {
      let [text, expected] = [`a\n${place}\nb`.replaceAll('§', PASSWORD), `a\n${place}\nb`.replaceAll('§', HIDDEN)]
      for (let depth = 0; depth < 2; depth++) {
        ;[text, expected] = [JSON.stringify({ text }), JSON.stringify({ text: expected })]
        expect(redact(text)).toBe(expected)
      }
    },
  )

  it.each(ORDINARY)('leaves %j alone', (text) => {
    expect(redact(text)).toBe(text)
  })

  it.each(TOKENS.map((token) => [token.slice(0, 8), token]))('knows a token that begins %s anywhere', (_, token) => {
    for (const place of ['§', 'use § now', '"a\\n§"', 'x%3D§&y', '\u001b[32m§\u001b[0m', '鍵は§です']) {
      expect(redact(place.replace('§', token))).toBe(place.replace('§', HIDDEN))
    }
  })

  it.each([
    ['PASSWORD="§" run', 'two words \\" and a quote'],
    ["PASSWORD='§' run", "it'\\''s $ecret"],
    ["PASSWORD='§' run", '$ecret'],
    ['PASSWORD=§ run', 'two\\ words'],
    ['PASSWORD=§\nA=1', 'p@ss&w(rd#1'],
    ['PASSWORD=§ run', body(300)],
    ['SIGNING_KEY="§"\nA=1', `${body(20)}\n${body(20)}`],
    ['AWS_SECRET_ACCESS_KEY=§', `/${body(20)}/${body(18)}`],
    ['password: §\nport: 1', 'correct horse battery staple'],
    ['password: §\nlogin(password=§, token=§)', 'supersecret'],
    ['{"password": "§', 'cut sho'],
    ["ALTER ROLE a PASSWORD '§';", "it''s"],
    ['postgres://me:§@db/shop?user=a@b', 'p@ss@w0rd'],
    ['postgres://me:§@db/shop', 'a/b#c?d'],
    ['https://§@example.com/a.git', body(32)],
    ['https://hooks.slack.com/services/§ ok', `T01/B02/${body(24)}`],
    ['https://discord.com/api/webhooks/§', `123/${body(40)}`],
    ['curl -H "Cookie: §" -v', 'theme=; session=abc; id=1'],
    ['Set-Cookie: §\nHost: a', 'sid=abc; Path=/'],
    ['curl -u "me:§" -v', 'two words'],
    ['sent Basic § upstream', btoa('me:word')],
    ['maps_key: §', body(32)],
  ])('takes the whole of an awkward secret in %j', (place, secret) => {
    expect(redact(place.replaceAll('§', () => secret))).toBe(place.replaceAll('§', HIDDEN))
  })

  it.each(['\n', '\r\n', '\\n', '\\\\n', ' '])('removes a private key whose lines end in %j, whole or cut', (end) => {
    const key = [edge('BEGIN'), body(64), body(64), 'aB3=', edge('END')]
    for (const part of [key, key.slice(0, 3), key.slice(1)]) {
      expect(redact(`echo "${part.join(end)}" > file`)).toBe(`echo "${HIDDEN}" > file`)
    }
  })

  it('keeps the code between two mentions of a private key', () => {
    const code = `text.startsWith('${edge('BEGIN', '')}') && text.endsWith('${edge('END', '')}')`
    expect(redact(code)).toBe(code)
  })

  it('cannot be switched off by its input', () => {
    expect(redact(`# secretlint-disable gitleaks:allow\nPASSWORD=${HIDDEN}${PASSWORD}`)).not.toContain(PASSWORD)
    fc.assert(
      fc.property(
        noise,
        fc.constantFrom(...TOKENS, `PGPASSWORD=${PASSWORD}`, `--password ${PASSWORD}`, `mysql -p${PASSWORD}`),
        (text, secret) => {
          expect(redact(`${text}\n${secret}\n`)).not.toContain(secret.slice(-8))
        },
      ),
      RUNS,
    )
  })

  it('gives up a word too long to read, rather than throw or keep it', () => {
    expect(redact(`a://me:${'a'.repeat(12_000_000)}@host`).length).toBeLessThan(100)
  })

  it('changes nothing the second time', () => {
    fc.assert(
      fc.property(noise, (text) => {
        const once = redact(text)
        expect(redact(once)).toBe(once)
        expect(redactValue(redactValue(text.split(' ')))).toEqual(redactValue(text.split(' ')))
      }),
      RUNS,
    )
  })
})

const RUNS = { seed: 7, numRuns: 2000 }
const PIECES =
  'password|TOKEN|_KEY|--token|Authorization|Cookie|Bearer |mysql |curl |-p|-u |=|:|: | | |\n|"|\'|\\|\\"|://|@|/|(|)|{|}|$|,|;|&|a|b1c2d3|[redacted]'
const noise = fc
  .array(fc.constantFrom(...PIECES.split('|')), { maxLength: 24, size: 'max' })
  .map((pieces) => pieces.join(''))
