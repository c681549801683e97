"""The words that give a clause its shape, by the part that they play. All others say what it is about.

Each is in lower case and without accents. An underscore joins two words that count only together.
"""

from __future__ import annotations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What joins a thing to its value: "is Postgres", "lives in Vault", "costs $9".
IS = _words(
    """: = is are equals remains est sont ist sind es son sao set_to
    是 为 為 等于 等於 は"""
)
IS_AT = _words(
    """lives live_in live_at resides stored kept keep hosted located listens listening runs running_on sits saved_in
    stocke stockee heberge hebergee se_trouve tourne liegt lauft
    在 位于 位於 存放 存储 儲存 保存 放在 住在 部署在 存在 运行在 運行在 托管"""
)
HAS = _words("has have costs sells uses use using contains takes coute utilise kostet cuesta custa 有 使用 用")
LINKS = IS | IS_AT | HAS
HABITS = _words("go goes gets supports requires allows accepts wants expires")  # they too say how things are arranged
PREPOSITIONS = _words("at in on to of a dans sur en auf im em")
WAS = _words("was were had formerly previously used_to etait etaient war era 曾 原来 原來 之前 以前")
PAST = _words("paid spent sold bought made got wrote ran sent built found took won lost")  # and all that ends in -ed

NOT = _words(
    """not no never cannot none nothing without pas jamais aucun aucune non sans nicht kein keine nie nunca nao не нет
    不 没 沒 没有 沒有 无法 無法 未 不能 不要"""
)
# A clause with one of these states no fact.
IF = _words(
    """if when whenever unless until once whether would could might may maybe will should expect either continue
    si quand lorsque wenn falls cuando 如果 若 可能 是否"""
)
FILLERS = _words(
    """now currently still already always yet today right_now actually really also fully successfully longer anymore
    per please note fact update value current count total status state verified estimate about around approximately
    encore toujours deja actuellement maintenant ne n l noch bereits jetzt die todavia aun ya ainda
    的 了 现在 現在 目前 当前 當前 仍 仍然 还 還 里 裡 中 能 可以 都 也"""
)
# Common stop words that do tell two claims apart.
MEANINGFUL = _words("before after over out more most all some other each own")
SYNONYMS = {"likes": "prefers", "db": "database", "repo": "repository", "queued": "pending", "mo": "month"}

# A thing that is chosen and then stays, unlike a reading.
SETTINGS = _words(
    """price costs sells fee port host ip hostname domain url address email endpoint version database region timezone
    branch deadline due date limit timeout quota budget provider language currency theme editor name path directory
    folder model prix tarif coute hote domaine adresse preis kostet precio puerto preco porta
    价格 價格 售价 售價 定价 定價 月费 月費 年费 年費 端口 主机 主機 域名 地址 版本 数据库 資料庫 时区 時區
    分支 上限 预算 預算"""
)

# What follows one of these is what it waits for.
WAITS = _words("pending awaiting awaits waiting blocked en_attente bloque ausstehend pendiente pendente 等待")
PENDING = WAITS | _words(
    """unbuilt unmerged unpublished unsent unresolved not_started
    todo to-do outstanding unfinished incomplete planned wip in_progress needs need_to yet_to still_open en_cours
    a_faire offen ⏳ ☐ 待办 待辦 待处理 待處理 待完成 待定 进行中 進行中 待 尚未 还没 還沒 还未"""
)
# These say only that it is done. The others also say what was done, and so belong to the subject too.
DONE = _words(
    """done complete completed finished ready set_up in_place fait faite termine terminee en_place erledigt fertig hecho
    listo feito concluido ✅ ✔ ☑ 完成 已 已经 已經 好了 完毕 完畢"""
)
DEEDS = _words(
    """merged shipped deployed published released launched configured installed fixed resolved sent paid built live
    implemented submitted approved closed configuree deploye publie publiee envoye corrige resolu livre
    eingerichtet configurado"""
)

_OPPOSED = """
works work working healthy passes passing succeeds reachable online is_up are_up back_up fonctionne marche funktioniert
    funciona 正常 可用 工作 / broken fails failing unreachable offline is_down are_down still_down casse en_panne kaputt
    故障 坏了 壞了 失败 失敗
enabled active activated is_on turned_on actif aktiviert 启用 啟用 开启 開啟 / disabled inactive paused suspended is_off
    turned_off desactive inactif deaktiviert 禁用 停用 关闭 關閉
allowed permitted autorise erlaubt 允许 允許 / forbidden banned prohibited interdit verboten 禁止
valid valide 有效 / invalid expired revoked invalide 无效 無效 过期 過期
available disponible / unavailable indisponible
required mandatory obligatoire / optional facultatif
public publique 公开 公開 / private prive 私有
above / below
true yes / false
fast / slow
full / empty
"""
# For each word, the number of its pair of opposites, and its side.
OPPOSITES = {
    word: (number, side == 0)
    for number, row in enumerate(_OPPOSED.strip().replace("\n    ", " ").split("\n"))
    for side, words in enumerate(row.split("/"))
    for word in words.split()
}
NUMBERS = {
    word: str(at) for at, word in enumerate("two three four five six seven eight nine ten eleven twelve".split(), 2)
}
ALL = LINKS | HABITS | WAS | NOT | IF | FILLERS | SETTINGS | PENDING | DONE | DEEDS | {*OPPOSITES}
