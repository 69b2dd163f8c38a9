package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words, each of which stands for a T.
type choice[T any] struct {
	words map[string]T
	word  string // empty unless the flag is given
}

func newChoice[T any](command *cobra.Command, name, shorthand string, words map[string]T, usage string) *choice[T] {
	c := &choice[T]{words: words}
	command.Flags().VarP(c, name, shorthand, fmt.Sprintf(usage, c.list()))
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.sorted(), cobra.ShellCompDirectiveNoFileComp)))
	return c
}

func (c *choice[T]) sorted() []string { return slices.Sorted(maps.Keys(c.words)) }

func (c *choice[T]) list() string {
	words := c.sorted()
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

func (c *choice[T]) given() bool    { return c.word != "" }
func (c *choice[T]) value() T       { return c.words[c.word] }
func (c *choice[T]) String() string { return c.word }
func (c *choice[T]) Type() string   { return "NAME" }

func (c *choice[T]) Set(word string) error {
	word = strings.ToLower(word)
	if _, ok := c.words[word]; !ok {
		return fmt.Errorf("it must be %s", c.list())
	}
	c.word = word
	return nil
}

// operands checks the number of arguments, and shows what is expected.
func operands(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("too few arguments for '%s'", command.Use)
		case len(args) > most:
			return fmt.Errorf("too many arguments for '%s'", command.Use)
		}
		return nil
	}
}
