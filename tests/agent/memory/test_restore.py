"""`restore` puts an entry back where it was."""


def test_restore_brings_back_the_heading(plain):
    live = "## Live server\n\n- Backups run nightly\n"
    both = live + "\n## Staging server\n\n- The database may be wiped at any time\n"
    plain.save(both)
    name = plain.belief("wiped").id
    plain.save(live)
    plain.memory.restore(name)
    assert plain.read() == both


def test_restore_puts_no_item_under_a_label_that_it_never_had(plain):
    never = "## Shop\n\nNever do these:\n- Buy ads\n"
    plain.save(never + "\nThe rest is routine work.\n\n- Answer every mail\n")
    name = plain.belief("every mail").id
    plain.save(never)
    plain.memory.restore(name)
    assert plain.belief("every mail").label == ""
    assert plain.belief("Buy ads").label == "Never do these:"
