// Texts with and without secrets, which the Node and the Python redactor are both held to.

export const HIDDEN = '[redacted]'
export const PASSWORD = ['hunter', '2', 'Xy'].join('')
export const body = (length: number) => 'aB3dE5gH7jK9mN1pQ'.repeat(20).slice(0, length)
export const edge = (side: string, kind = 'RSA ') => `-----${side} ${kind}PRIVATE ${'KEY'}-----`
const lines = (text: string) =>
  text
    .trim()
    .replaceAll('#{', '$' + '{')
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n'))

/** `§` marks where the secret stands, `⏎` a line end and `#{` a shell expansion. */
export const PLACES = lines(String.raw`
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
export const apiKey = '§';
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
UPDATE users SET password = crypt('§', gen_salt('bf')) WHERE id = 1
SELECT id FROM users WHERE password_hash = SHA2('§', 256)
UPDATE logins SET pwd = HASHBYTES('SHA2_256', N'§')
SELECT AES_DECRYPT(UNHEX(card), '§'), pgp_sym_encrypt('a note', '§')
INSERT INTO users (name, password, age) VALUES ('a, (b', '§', 3), (lower('C'), md5('§'), 4);
CREATE LOGIN a WITH PASSWORD = N'§';
DB_PW=§ npm run migrate
PW=§ ROOTPW=§ SMTP_PSWD=§ WIFI_PSK=§ GH_PAT=§ run
{"dbPw": "§", "senha": "§", "passwort": "§"}
tool --pw § -api-key § next
$password = '§'; $pw = "§"
#{env:DB_PASSWORD} = "§"
$s = ConvertTo-SecureString "§" -AsPlainText -Force
(convertto-securestring -AsPlainText -Force -String '§')
ConvertTo-SecureString § -AsPlainText
'§' | ConvertTo-SecureString -AsPlainText -Force
[Environment]::SetEnvironmentVariable("API_KEY", "§", "User")
[System.Environment]::SetEnvironmentVariable('DB_PW','§')
Set-Item Env:API_KEY §
Set-Item -Path Env:\GH_TOKEN -Value "§"
New-Variable -Name DbPassword -Value '§'
Invoke-Sqlcmd -Username sa -Password § -Query "select 1"
Connect-Thing -ClientSecret:§ -AccessToken '§' -NuGetApiKey § -Verbose
New-Object System.Net.NetworkCredential("me", "§")
[Net.NetworkCredential]::new($user, '§')
Invoke-RestMethod -Headers @{ Authorization = "Bearer §"; 'X-Api-Key' = '§' }
$secret = @"⏎§⏎"@
set DB_PASSWORD=§&& run
set "API_TOKEN=§" && run
SETX /M API_KEY "§"
setx "API_KEY" "§"
net user bob § /add
net use Z: \\files\share § /user:corp\bob
net use \\files\share /user:bob §
cmdkey /add:host /user:bob /pass:§
schtasks /Create /RU bob /RP § /TN nightly
sc.exe config app obj= bob password= §
msbuild /p:Password=§ app.sln
reg add HKLM\Software\App /v DefaultPassword /t REG_SZ /d § /f
dotnet user-secrets set "Db:Password" "§"
dotnet nuget push a.nupkg -k § -s feed
plink -pw § host
sqlcmd -S db -U sa -P § -Q "select 1"
& "C:\Program Files\Tools\SQLCMD.EXE" -U sa -P "§"
sqlcmd -S db ^⏎  -P §
sqlplus -s scott/§ @run.sql
smbclient //files/share -U bob%§
http -a me:§ example.com
htpasswd -bc .htpasswd bob §
ssh-keygen -t ed25519 -N '§' -f id
rabbitmqctl add_user bob §
echo "bob:§" | sudo chpasswd
./codecov -t § -f coverage.xml
report -u bob -p § --all
requests.get(url, auth=("me", "§"))
`)

export const ORDINARY = lines(`
mkdir -p dir && ssh -p 22 host && docker run -p 80:80 -u 1000:1000 app
mysql -u root -p shop
find /var/lib/mysql -print
docker run --name mysql -p3306:3306 mysql
max_tokens=100 --max-tokens 5 MAX_TOKENS=4096
token: string⏎login(password: string, apiKey?: string): void
{ password: input.password, apiKey: apiKey, secret: readSecret() }
def create(name, password=None):⏎  connect(password=password)
export const token = await getToken()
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
password: config.db.password⏎secret: options.value⏎privateKey: Uint8Array
LED_PIN=13 pin: true MAPPING=a1b2c3d4
docker build -t app-3f78a6850e38 . && git cat-file -t 3f786850e387550fdab836ed7e6dc881de23001b
ssh-keygen -t ed25519 && sort -t , -k 2 && deploy -t production -p 8080 -u bob
ConvertTo-SecureString $plain -AsPlainText; Connect-Thing -Password $secure -Credential (Get-Credential)
Set-Item Env:PATH C:/tools; Remove-Item Env:API_KEY -Force; set "API_KEY=%OTHER%"
net user bob /delete && net user bob * && net use Z: /delete
SELECT md5('abc'); INSERT INTO users (name, key) VALUES ('a', 'b')
https://jsmith@bitbucket.org/a/b.git https://my-org2@dev.azure.com/a
The password is required. The token is expired, and the password is wrong!
the password is too short⏎the password is case-sensitive⏎my password is in the vault
The password is hashed with argon2id. The password is bcrypt. The password is 12 characters.
The password is $DB_PASSWORD, the token is GITHUB_TOKEN, and the secret is in .env.local
the token is base64-encoded, the key is AES-256-GCM, the secret is 32-byte, the token is HS256
The key is simplicity. The secret is patience. The password field is input2.
Change the password to something else. Reset the password to continue using it.
The password is bogus, and the token comes from S3Client2Wrapper.
Here is the password. What is the password for user123? Use OAuth2 for the token.
the password reset commit is a1b2c3d4, the cache key is 9f8e7d6c5b4a39281706
Log in with Google/Auth0 or sign in as admin with 2FA. --- PASS: TestLogin/case_12
Das Passwort ist abgelaufen. Le mot de passe est incorrect. La contraseña es obligatoria.
A senha é inválida. Het wachtwoord is verplicht. Пароль неверный. 密码是必填的。パスワードは8文字以上です。
`)

export const TOKENS = [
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

/** Sentences that tell a secret. */
export const SENTENCES = lines(`
the staging password is §, use that
The password for the staging database on db.internal is now §.
My password's § and the user is bob
The wifi password is:⏎§
the admin password (rotated today) is "§"
The password is \`§\`; the API key is **§**.
I changed the password to § yesterday
set DB_PASSWORD to § and retry
The token has been rotated to §
here's my api key: §
**Password:** §
password for prod: §
What's the password for staging? It's §
root password — §
log in with password § please
user bob, pw §
§ is the password for staging
Use "§" as the admin password.
The credentials are admin / §
log in as admin with §
The username and password are admin and §.
The password is §. Paste § when it asks.
Das Datenbankpasswort lautet §.
Das Passwort für den Server ist „§“
Le mot de passe de la base est « § »
mot de passe : §
La contraseña del servidor es §
A senha do banco é §
La password è §
Het wachtwoord is §
Lösenordet är §
Hasło do bazy to §
Veritabanı şifresi §
Пароль от базы §
пароль: §
Мой пароль — §
数据库密码是§，请使用
密码：§
§ 是数据库密码
パスワードは§です
비밀번호는 §입니다
पासवर्ड § है
`)

/** Places with the secrets that are hard to see, or to see the end of. */
export const AWKWARD: [place: string, secret: string][] = [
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
  ['db:\n  password: §\n', 'blue.river'],
  ['PASSWORD=§ run', '/Xy7abc'],
  ['git clone https://§@example.com/a.git', 'q7w8e9r0t1'],
  ['https://§:@example.com/a.git', 'abcdefghijklmnopqrstuvwx'],
  ['deploy -t § --prod', body(24)],
  ['upload -k "§"', '123e4567-e89b-12d3-a456-426614174000'],
  ['set "PASSWORD=§" && run', 'two words'],
  ['$password = "§"; run', 'a`"b""c'],
  ['SIM_PIN=§', '4821'],
  ['the PIN is §.', '4821'],
  ['the password is §.', '482193'],
  ['the password is §', 'swordfish'],
  ['the password is § and the user is bob', 'Swordfish'],
  ['the password is § ok', 'p@ss,w0rd!'],
  ['The passphrase is §.', 'correct horse battery staple'],
  ['The password is "§" for now', 'open the door'],
  ['connect as bob with password §.', 'swordfish'],
  ['use § as the password', 'swordfish'],
  ['Das Passwort ist §.', 'Sonnenblume'],
  ['密码是§。', 'swordfish'],
  ['Пароль: §', 'Привет123'],
  ['use token § for the API', body(20)],
  ['the staging password, §, expires soon', body(12)],
  ['the token that we use for the staging cluster in the west (§)', body(12)],
  ['docker run app deploy -t §', body(24)],
  ['the key is §', body(32)],
]
