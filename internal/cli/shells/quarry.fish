# Completion for quarry in fish. The program works out the choices.

function __quarry_complete
    set -l program (string replace -r '^~/' '' -- (commandline -opc)[1]); and set program ~/$program
    set -l reply ($program complete-for-shell (commandline -pc | string collect) 2>/dev/null)
    set -l word (commandline -ct)
    set -l flag (string match -r -- '^--[^=]*=' "$word")
    string join \n -- "$flag"$reply[2..]

    # For a command that it does not know, fish offers paths.
    switch "$reply[1]"
        case files
            complete -C "quarry-has-paths-here $word"
        case folders
            complete -C "quarry-has-paths-here $word" | string match -- '*/'
    end
end

complete -c quarry -f -a '(__quarry_complete)'
