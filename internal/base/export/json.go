package export

import (
	"bufio"
	"io"
)

type jsonWriter struct {
	out   *bufio.Writer
	names [][]byte
	rows  int
}

// NewJSON writes one array of objects, whose keys keep the columns' order.
func NewJSON(out io.Writer) Writer { return &jsonWriter{out: bufio.NewWriter(out)} }

func (w *jsonWriter) Header(columns []Column) error {
	w.names = make([][]byte, len(columns))
	for i, column := range columns {
		var err error
		if w.names[i], err = Text(column.Name).MarshalJSON(); err != nil {
			return err
		}
	}
	return nil
}

func (w *jsonWriter) Row(values []Value) error {
	line := append(w.out.AvailableBuffer(), ",\n{"...)
	if w.rows++; w.rows == 1 {
		line[0] = '['
	}
	for i, value := range values {
		encoded, err := value.MarshalJSON()
		if err != nil {
			return err
		}
		if i > 0 {
			line = append(line, ',')
		}
		line = append(append(append(line, w.names[i]...), ':'), encoded...)
	}
	_, err := w.out.Write(append(line, '}'))
	return err
}

func (w *jsonWriter) Close() error {
	end := "\n]\n"
	if w.rows == 0 {
		end = "[]\n"
	}
	if _, err := w.out.WriteString(end); err != nil {
		return err
	}
	return w.out.Flush()
}
