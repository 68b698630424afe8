# Turns the --help of tool `name` into sections of a man page, or that of its `subcommand` into one.
# A help text is its usage, then paragraphs and indented tables, then its examples.

function escape(text,    result, i, c) {
    result = text ~ /^\./ ? "\\&" : ""
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        result = result (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c)
    }
    return result
}

function trim(text) {
    sub(/^ +/, "", text)
    return text
}

# Flags and commands in bold, and what stands for a value in italics.
function mark(term,    words, count, i, font, comma, result) {
    count = split(term, words, " ")
    for (i = 1; i <= count; i++) {
        font = words[i] ~ /^[A-Z]/ ? "\\fI" : "\\fB"
        comma = sub(/,$/, "", words[i]) ? "," : ""
        result = result (i > 1 ? " " : "") font escape(words[i]) "\\fR" comma
    }
    return result
}

# Two spaces end a row's term. A long one leaves room for only one, and ends at a lower-case word.
function print_row(row,    gap) {
    gap = index(row, "  ")
    if (!gap)
        gap = match(row, / [a-z]/)
    print ".TP"
    print mark(gap ? substr(row, 1, gap - 1) : row)
    if (gap)
        print escape(trim(substr(row, gap)))
}

function print_commands(first, last,    i) {
    print ".nf"
    for (i = first; i <= last; i++) {
        sub(/^(Usage|Example):/, "", lines[i])
        print escape(trim(lines[i]))
    }
    print ".fi"
}

function print_name(first,    i, text) {
    for (i = first; lines[i] != ""; i++)
        text = text lines[i] " "
    sub(/[.:] .*/, "", text)
    print ".SH NAME"
    print escape(name " - " tolower(substr(text, 1, 1)) substr(text, 2))
}

function print_body(first, last,    i) {
    for (i = first; i <= last; i++) {
        if (lines[i] ~ /^(  [^ ]|      -)/) {
            if (!has_table++ && !subcommand)
                print lines[i] ~ /^ +-/ ? ".SH OPTIONS" : ".SH COMMANDS"
            print_row(trim(lines[i]))
        } else if (lines[i] != "") {
            if (lines[i - 1] == "")
                print ".PP"
            print escape(trim(lines[i]))
        }
    }
}

{ lines[NR] = $0 }
/^Example:/ && !examples { examples = NR }
/^[^ ]/ && NR > 1 && !description { description = NR }

END {
    if (lines[1] !~ /^Usage: / || !examples) {
        print name " " subcommand ": --help needs a Usage: and an Example:" > "/dev/stderr"
        exit 1
    }
    if (!subcommand)
        print_name(description)
    print subcommand ? ".SH " escape(toupper(name " " subcommand)) : ".SH SYNOPSIS"
    print_commands(1, description - 1)
    print subcommand ? ".PP" : ".SH DESCRIPTION"
    print_body(description, examples - 1)
    print subcommand ? ".PP\nExample:" : ".SH EXAMPLES"
    print_commands(examples, NR)
}
