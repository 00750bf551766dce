// The words of a plain ban in six languages, by the part that they play. A word that is missing here makes its clause
// unknown, so a short list loses rules but never widens one. To add a language, add a table.

/**
 * - `not` negates. `never` does so for good, and `forbidden` is a ban in itself.
 * - `insteadOfNext` stands before what is refused, and `insteadOfLast` after it. `rather` opens what to use.
 * - `always` stresses a choice, and would weaken a ban: "not always". `lasting` stresses either.
 * - `because` stands before a reason, and `therefore` after one.
 * - `condition` and `exception` limit a rule. `filler` changes nothing.
 */
export type Role =
  | 'not'
  | 'never'
  | 'forbidden'
  | 'insteadOfNext'
  | 'insteadOfLast'
  | 'rather'
  | 'use'
  | 'run'
  | 'edit'
  | 'commit'
  | 'push'
  | 'force'
  | 'always'
  | 'lasting'
  | 'or'
  | 'because'
  | 'therefore'
  | 'condition'
  | 'exception'
  | 'filler'

export interface Vocabulary {
  /** Found in every ban of the language, and in hardly any English. */
  marker: RegExp
  /** Separated by spaces, in lower case and without accents. `_` is a space within a phrase. */
  words: Partial<Record<Role, string>>
}

const CHINESE: Vocabulary = {
  marker: /[不别別勿禁]|避免|代替|替代|而非/,
  words: {
    not: '不 不要 别 別 不能 不可 不可以 不应 不应该 不應 避免',
    never: '勿 切勿 绝不 絕不 永不 不得 不准 不许 不許 不允许 不允許',
    forbidden: '禁止 严禁 嚴禁 禁用',
    insteadOfNext: '而不是 而非 而不要 不是 代替 替代',
    rather: '而是 改用 要用 请用 請用',
    use: '用 使用 采用 採用',
    run: '运行 執行 执行 運行 跑 调用',
    edit: '修改 编辑 編輯 改 改动 改動 更改 手改',
    commit: '提交',
    push: '推送 推',
    force: '强制 強制 强',
    always: '只 仅 僅 必须 必須 总是 始终 统一 統一 应 应该 要',
    lasting: '永远 永遠 绝对 絕對 千万 一律 以后 以後 今后 再 严格 任何情况下 记住 記住',
    or: '或 或者 和 与 與 及 以及',
    because: '因为 因為 否则 否則 以免 防止 会 會 它会 原因',
    therefore: '所以 因此',
    condition: `如果 若 当 當 时 時 前 后 後 中 在 未经 未經 没有 暂时 暫時 先 现在 今天 这次 尽量 盡量 默认 擅自 随意 主动 生产 线上
      不会 不會 不能运行 不能执行 不用运行 不用执行 不用跑 不用改 不用修改`,
    exception: '除非 除了 除外 例外 但 但是 不过 不過 仅限 只有 允许 允許 可以',
    filler: `请 請 也 直接 手动 手動 手工 命令 指令 文件 檔案 目录 目錄 文件夹 下的 中的 里的 的 了 等 任何 以下 下列 事项 事項 操作 行为
      到 向 往 至 分支 代码 重要 注意 警告 本项目 本專案 项目 我们 包管理器 包管理 依赖 安装依赖 管理依赖 来 破坏性 危险 自动生成 生成`,
  },
}

const JAPANESE: Vocabulary = {
  marker: /禁止|厳禁|ない|なく|ません|[わせ]ず|[うる]な|代わり|かわり|避け|ダメ|不可/,
  words: {
    not: 'ない ません な 避け 避ける',
    forbidden: '禁止 厳禁 不可 ダメ だめ いけない いけません ならない なりません ng',
    insteadOfLast: 'ではなく でなく じゃなく ではなくて じゃなくて の代わりに のかわりに ず ずに',
    rather: '代わりに かわりに',
    use: '使 使わ 使う 使っ 使い 使用 利用',
    run: '実行 叩か',
    edit: '編集 変更 修正 書き換え 触ら 手編集',
    commit: 'コミット',
    push: 'プッシュ',
    force: '強制 フォース',
    always: '必ず 常に のみ だけ 必須 統一',
    lasting: '絶対 決して 今後 一切 二度と',
    or: 'や と または もしくは および 及び',
    because: '理由 なぜなら からです ためです',
    therefore: 'ので るため うため すため たため いため るから',
    condition:
      '場合 とき 時 際 なら たら れば 前 後 中 まで 今は 今回 まだ 勝手に 無断 なしで なしに 原則 基本 なるべく できるだけ 本番',
    exception: 'ただし 但し 以外 除く 除き 例外 限り 許可 てよい てもよい ても良い',
    filler: `は を も の に へ で て し せ する します です ます こと よう ください 下さい 直接 手動 手 コマンド ファイル ディレクトリ フォルダ
      配下 以下 次 など 等 事項 操作 ブランチ 重要 注意 警告 このプロジェクト パッケージマネージャー パッケージマネージャ パッケージ管理
      自動生成 生成された 生成される 生成済み 破壊的`,
  },
}

const KOREAN: Vocabulary = {
  marker: /금지|[마말않안]|대신|아니라|아닌/,
  words: {
    not: '마 마세요 마라 마십시오 말 말아 않 않는다 않습니다 않음 않기 않도록 안_됨 안_돼',
    forbidden: '금지 안_된다 안_됩니다 불가',
    insteadOfLast: '대신 대신에 말고 아니라 아닌 않고',
    rather: '하고',
    use: '사용 쓰 써 쓴다 쓸 이용',
    run: '실행',
    edit: '수정 편집 변경 건드리',
    commit: '커밋',
    push: '푸시 푸쉬',
    force: '강제 강제로',
    always: '반드시 항상 만 필수 전용 통일',
    lasting: '절대 절대로 앞으로 기억해줘',
    or: '또는 이나 나 와 과 및',
    because: '왜냐하면 이유 때문입니다 때문이다',
    therefore: '때문에 므로 니까',
    condition: '경우 때 으면 라면 전에 후에 중에 에서 없이 지금 이번 아직 임의로 가급적 운영 프로덕션',
    exception: '단, 다만 하지만 제외 예외 외에 이외 허용',
    filler: `은 는 을 를 이 가 도 에 로 으로 의 지 하지 하면 해서는 한다 합니다 하세요 세요 해 할 해줘 줘 주세요 것 입니다 됩니다 직접 수동 명령
      명령어 파일 폴더 디렉터리 디렉토리 다음 아래 등 사항 브랜치 중요 주의 패키지_매니저 패키지_관리자 자동_생성`,
  },
}

const FRENCH: Vocabulary = {
  marker: /\b(?:pas|jamais|interdit\w*|proscrit\w*|evite[rz]?|plutot|au lieu|a la place|et non)\b/,
  words: {
    not: 'pas non evite evitez eviter',
    never: 'jamais',
    forbidden: 'interdit interdite interdits interdites interdiction interdictions proscrit proscrits',
    insteadOfNext: "au_lieu plutot_que plutot_qu' a_la_place_de et_non et_non_pas et_pas",
    rather: 'mais_plutot',
    use: 'utilise utilises utilisez utiliser utilisons prefere preferez preferer faire fais faites',
    run: 'lance lances lancez lancer execute executez executer',
    edit: 'modifie modifiez modifier edite editez editer touche touchez toucher',
    commit: 'commiter committer commite committe commitez committez',
    push: 'pousse poussez pousser pusher',
    always: 'toujours uniquement seulement exclusivement',
    lasting: 'strictement absolument surtout desormais retiens',
    or: 'ou ni et',
    because: "car parce_que parce_qu' cela ca sinon",
    condition:
      "si s'il quand lorsque lors avec sans avant apres pendant tant_que pour dans en encore aujourd'hui maintenant production",
    exception: 'sauf excepte exception a_moins hormis mais autorise',
    filler: `ne n' de d' du le la les l' un une des ce ces a au aux sur vers est sont il faut on nous tu vous dois doit devez plutot a_la_place
      directement manuellement a_la_main commande commandes fichier fichiers dossier branche suivantes suivants important attention
      regle dans_ce_projet gestionnaire_de_paquets genere generes`,
  },
}

const SPANISH: Vocabulary = {
  marker:
    /\b(?:nunca|jamas|prohibid[oa]s?|evit(?:a|ar|es)|en (?:lugar|vez)|usa|utiliza|usar|no (?:uses|\w+(?:ar|er|ir|ques|ices|utes|ites|agas|subas)))\b/,
  words: {
    not: 'no evita evitar evite',
    never: 'nunca jamas',
    forbidden: 'prohibido prohibida prohibidos prohibidas',
    insteadOfNext: 'en_lugar_de en_vez_de y_no',
    rather: 'sino',
    use: 'usa usar uses use usamos utiliza utilizar utilices utilice hacer hagas haga',
    run: 'ejecuta ejecutar ejecutes ejecute correr corras lanzar lances',
    edit: 'edita editar edites edite modifica modificar modifiques modifique tocar toques',
    commit: 'commitear commitees',
    push: 'pushear pushees',
    always: 'siempre solo unicamente exclusivamente',
    lasting: 'estrictamente terminantemente a_partir_de_ahora recuerda',
    or: 'o ni y',
    because: 'porque ya_que pues eso esto',
    condition:
      'si cuando al_no con sin antes despues durante mientras hasta para dentro todavia aun ahora hoy produccion',
    exception: 'salvo excepto excepcion a_menos a_no_ser pero permitido',
    filler: `el la los las un una de del a al en se es esta estan debes debe por_favor en_su_lugar directamente directo manualmente a_mano comando
      comandos archivo archivos fichero carpeta rama siguientes estos importante regla en_este_proyecto gestor_de_paquetes generado generados`,
  },
}

const GERMAN: Vocabulary = {
  marker: /\b(?:nicht|nie|niemals|kein\w*|verboten\w*|untersagt|vermeiden?|(?:an)?statt|anstelle)\b/,
  words: {
    not: 'nicht kein keine keinen vermeide vermeiden',
    never: 'nie niemals keinesfalls auf_keinen_fall',
    forbidden: 'verboten verbotene untersagt tabu',
    insteadOfNext: 'statt anstatt anstelle und_nicht',
    rather: 'sondern stattdessen',
    use: 'verwende verwenden verwendet benutze benutzen benutzt nutze nutzen nimm',
    run: 'fuhre fuhren ausfuhren ausgefuhrt starte starten aufrufen',
    edit: 'bearbeite bearbeiten bearbeitet andere andern geandert editiere editieren editiert anfassen',
    commit: 'committe committen einchecken',
    push: 'pushe pushen',
    always: 'immer nur stets ausschließlich',
    lasting: 'streng strikt ab_jetzt merk_dir',
    or: 'oder und',
    because: 'weil denn da sonst',
    condition:
      'wenn falls sofern solange mit ohne vor nach bevor wahrend bei beim fur im in noch jetzt heute produktion',
    exception: 'außer ausser ausnahme ausgenommen es_sei_denn aber erlaubt',
    filler: `der die das den dem diese ist sind darf durfen werden wir du sie bitte aus auf von direkt manuell von_hand befehl befehle datei dateien
      ordner verzeichnis branch folgende folgenden wichtig achtung regel in_diesem_projekt paketmanager generierte`,
  },
}

/** Chinese comes after Japanese, which shares some of its words. */
export const VOCABULARIES: readonly Vocabulary[] = [JAPANESE, CHINESE, KOREAN, FRENCH, SPANISH, GERMAN]

/** Words that every language borrows. */
export const BORROWED: Vocabulary['words'] = {
  commit: 'commit commits',
  push: 'push',
  force: 'force force-',
  filler: 'git:',
}
