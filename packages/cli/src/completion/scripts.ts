/**
 * Each script passes `tailrace __complete` the words up to the cursor. The answer is the line `files`, or the line `words`
 * followed by a candidate on each line, with a tab and its description. No script evaluates either as code.
 */
export const SCRIPTS = {
  bash: `_tailrace() {
  local line=\${COMP_LINE:0:COMP_POINT} words kind candidate rest
  # COMP_WORDS would split host:port and --flag=value. Without -r, an escaped space stays in its word.
  read -a words <<<"$line"
  [[ $line == *[^\\\\][[:space:]] ]] && words+=('')
  local word=\${words[\${#words[@]}-1]}
  # Bash replaces only $2, which is the part of the word after such a split.
  local kept=\${word%"$2"}
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r candidate rest; do COMPREPLY+=("\${candidate#"$kept"}"); done
  } < <("$1" __complete -- "\${words[@]:1}" 2>/dev/null </dev/null)
  [[ $kind == files ]] && compopt -o default 2>/dev/null
  [[ \${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -F _tailrace tailrace`,

  zsh: `_tailrace() {
  local -a lines whole open
  lines=("\${(@f)$("$words[1]" __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null </dev/null)}")
  if [[ $lines[1] == files ]]; then
    compset -P '--*='
    _files
    return
  fi
  shift lines
  lines=("\${(@)\${(@)lines//:/\\\\:}/$'\\t'/:}")
  open=(\${(M)lines:#*=})
  whole=(\${lines:#*=})
  _describe tailrace whole -- open -S ''
}
compdef _tailrace tailrace`,

  fish: `function __tailrace_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l lines (command $words[1] __complete -- $words[2..] "$word" 2>/dev/null </dev/null)
    if test "$lines[1]" = files
        # What fish offers for a command that it does not know.
        complete -C "'' $word"
    else
        string join \\n -- $lines[2..]
    end
end
complete -c tailrace -f -a '(__tailrace_complete)'`,
};
