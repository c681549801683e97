"""Shell completion."""


def test_completion(repo):
    script = (
        'eval "$(gitmemory completion bash)"; COMP_WORDS=(git memory bl) COMP_CWORD=2; _git_memory; echo $COMPREPLY'
    )
    assert repo.run("bash", "-c", script).stdout == "blame\n"
