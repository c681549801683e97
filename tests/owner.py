"""What an owner sees and does."""


def kinds(repo):
    return [each.kind for each in repo.memory.status().needs if each.kind != "setup"]


def from_phone(phone, name, edit, day=None):
    phone.git("pull", "-q")
    phone.save({name: edit(phone.read(name))}, "Update", day)
    phone.git("push", "-q")
