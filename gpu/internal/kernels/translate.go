package kernels

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/spargo-la/spargo/internal/fault"
)

// translation is a user's expression as C++. Only imaginary numbers and uses of
// p are rewritten; the grammar is left to the compiler.
type translation struct {
	text             string
	usesRow, usesCol bool
	computesIndex    bool // some index into p is not a literal
}

type translator struct {
	translation
	expression string
	params     reflect.Type
	tokens     []string // those not yet read
}

var (
	// token matches a number, a name, an operator of two characters, or any other character.
	token = regexp.MustCompile(`\.?\d(?:[eEpP][+-]|[\w.])*|[\pL_][\pL\p{Nd}_]*|[<>=!]=|&&|\|\||<<|>>|\+\+|--|/[/*]|\S`)
	// allowed keeps out statements, assignments, strings and comments: i//2 must not mean i.
	allowed          = regexp.MustCompile(`^(\.?\d.*|\w+|[<>=!]=|&&|\|\||<<|>>|[-+*/%<>!~&|^?:,])$`)
	identifier       = regexp.MustCompile(`^\w+$`)
	imaginaryLiteral = regexp.MustCompile(`^(\.?\d.*)i$`)
)

// translate raises ErrCompile for a mistake that it finds.
func translate(expression string, params reflect.Type) translation {
	t := translator{expression: expression, params: params, tokens: token.FindAllString(expression, -1)}
	if t.text = t.until("", false); t.text == "" {
		t.fail("the expression is empty")
	}
	return t.translation
}

func (t *translator) fail(format string, args ...any) {
	fault.Check(badExpression(t.expression, fmt.Sprintf(format, args...)))
}

// next returns the next token, or "" at the end.
func (t *translator) next() (tok string) {
	if len(t.tokens) > 0 {
		tok, t.tokens = t.tokens[0], t.tokens[1:]
	}
	return tok
}

func (t *translator) accept(tok string) bool {
	return len(t.tokens) > 0 && t.tokens[0] == tok && t.next() == tok
}

// until translates the tokens before closer, and reads that too. Commas are
// for calls only: C would take (1, 2) for 2.
func (t *translator) until(closer string, isCall bool) string {
	var out []string
	for tok := t.next(); tok != closer; tok = t.next() {
		switch {
		case tok == "":
			t.fail("a %q is missing", closer)
		case tok == "(":
			tok = "(" + t.until(")", len(out) > 0 && identifier.MatchString(out[len(out)-1])) + ")"
		case tok == "p":
			tok = t.parameter()
		case tok == "i":
			t.usesRow = true
		case tok == "j":
			t.usesCol = true
		case !allowed.MatchString(tok), tok == "," && !isCall:
			t.fail("unexpected %q", tok)
		default:
			tok = imaginaryLiteral.ReplaceAllString(tok, "imaginary($1)")
		}
		out = append(out, tok)
	}
	return strings.Join(out, " ")
}

// parameter translates the selectors and indices after p, by Go's rules.
func (t *translator) parameter() string {
	code, path, typ := "p.value", "p", t.params
	for {
		switch {
		case t.accept("."):
			name := t.next()
			field := t.field(typ, path, name)
			for _, position := range field.Index { // several for a field of an embedded struct
				code += "." + memberName(position)
			}
			path, typ = path+"."+name, field.Type
		case t.accept("["):
			code += "[" + t.index(typ, path) + "]"
			path, typ = path+"[…]", typ.Elem()
		case typ.Kind() == reflect.Struct || typ.Kind() == reflect.Array:
			t.fail("%s is a %v, not a number", path, typ)
		default:
			return "load(" + code + ")"
		}
	}
}

func (t *translator) field(typ reflect.Type, path, name string) reflect.StructField {
	if typ.Kind() == reflect.Struct && name != "_" {
		if field, found := typ.FieldByName(name); found {
			return field
		}
	}
	t.fail("%s, a %v, has no field %q", path, typ, name)
	return reflect.StructField{}
}

func (t *translator) index(typ reflect.Type, path string) string {
	if typ.Kind() != reflect.Array || typ.Len() == 0 {
		t.fail("%s, a %v, cannot be indexed", path, typ)
	}
	index := t.until("]", false)
	literal, err := strconv.ParseInt(strings.Replace(index, "- ", "-", 1), 0, 64)
	switch {
	case err != nil:
		t.computesIndex = true
		return fmt.Sprintf("within(%s, %d)", index, typ.Len())
	case literal < 0 || literal >= int64(typ.Len()):
		t.fail("index %d is outside %s, a %v", literal, path, typ)
	}
	return index
}
