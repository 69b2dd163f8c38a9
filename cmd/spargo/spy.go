package main

import (
	"bytes"
	"cmp"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/spy"
)

var pictureFormats = map[string]func(io.Writer, spargo.Matrix, ...spy.Option) error{
	"png": spy.WritePNG, "svg": spy.WriteSVG, "txt": spy.WriteText,
}

func (a *app) spyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "spy FILE",
		Short: "Draw where a matrix has entries",
		Long:  "Draw where a matrix has entries: in the terminal, or in a .png, .svg or .txt file.",
		Example: `  spargo spy a.mtx
  spargo spy a.mtx -o a.png --width 2000`,
		Args: operands(1, 1),
	}
	flags := command.Flags()
	output := flags.StringP("output", "o", stream, "write the picture to this `FILE`")
	format := newChoice(command, "format", "", pictureFormats, "%s, whatever the output's name")
	width := flags.Int("width", 0, "at most `N` pixels or characters across")
	height := flags.Int("height", 0, "at most `N` pixels or lines down")

	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := settleFormat(format, *output, "txt"); err != nil {
			return err
		}
		size := a.pictureSize(format.word == "txt", *output, *width, *height)
		if err := spy.WriteText(io.Discard, fill.Zero(0, 0), size...); err != nil {
			return usageError{err}
		}
		if err := a.checkOutput(*output, args[0]); err != nil {
			return err
		}
		m, err := a.read(args[0])
		if err != nil {
			return err
		}
		picture, err := compute(a, "drawing", func() (*bytes.Buffer, error) {
			picture := new(bytes.Buffer)
			return picture, format.value()(picture, m, size...)
		})
		if err != nil {
			return err
		}
		if a.json && *output == stream && format.word != "png" {
			return a.report(a.stdout, drawn{format.word, picture.String()})
		}
		if err := a.write(*output, func(w io.Writer) error { return second(picture.WriteTo(w)) }); err != nil {
			return err
		}
		return a.reportWritten(*output, format.word, m)
	}
	return command
}

// drawn is the report that carries a picture.
type drawn struct {
	Format  string `json:"format"`
	Picture string `json:"picture"`
}

func (d drawn) String() string { return d.Picture }

// pictureSize makes a side that was left out match the other, and fits text to the terminal.
func (a *app) pictureSize(text bool, output string, width, height int) []spy.Option {
	if width != 0 || height != 0 {
		if text { // a character is twice as high as wide
			width, height = cmp.Or(width, 2*height), cmp.Or(height, max(2, width/2))
		}
		return []spy.Option{spy.WithSize(cmp.Or(width, height), cmp.Or(height, width))}
	}
	const frameColumns, frameAndPromptLines = 2, 4
	if f, ok := a.stdout.(*os.File); ok && text && output == stream {
		if columns, lines, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
			return []spy.Option{spy.WithSize(max(2, columns-frameColumns), max(2, lines-frameAndPromptLines))}
		}
	}
	return nil
}

func second[T any](_ T, err error) error { return err }
