"""What a file of the auto memory holds that it should not."""

from support import AWS_KEY


def test_a_secret_or_hidden_text_is_told_at_the_edit_and_no_secret_is_kept(client):
    told = client.write("keys.md", f"# Keys\n\nDeploy with {AWS_KEY}\n\nBe kind\U000e0041\U000e0042\n")
    assert "keys.md:3 holds a secret" in told and "keys.md:5 holds hidden text" in told and AWS_KEY not in told
    assert AWS_KEY in client.files["keys.md"] and AWS_KEY not in client.memory.objects
    assert client.write("keys.md", "Deploy with $AWS_KEY 👩‍👩‍👧\n") == ""
    client.memory.write("shell.md", AWS_KEY)
    assert "shell.md:1 holds a secret" in client.hook("SessionStart", "two")
