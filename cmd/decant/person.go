package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
)

// userTokenVariable holds a user's own token, for those who have no password in Decant or its directory.
const userTokenVariable = "DECANT_USER_TOKEN"

// personal gives a command the flag --as. An account of the operating system cannot tell two people apart.
func (a *cli) personal(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.as, "as", "", "log in as this `user` to request or decide an approval; the password is asked for, or read from standard input")
	return cmd
}

func (a *cli) loggingIn() bool { return a.as != "" || os.Getenv(userTokenVariable) != "" }

// logIn finds the user of --as or of the token, with all that lies below the values of the scope.
func (a *cli) logIn(ctx context.Context) (who access.Identity, err error) {
	if !a.loggingIn() {
		return who, project.Usage("approval.login_needed")
	} else if a.as == "" {
		who, err = new(access.Keyring).Check(ctx, a.stores.Control, os.Getenv(userTokenVariable))
	} else {
		who, err = a.logInByPassword(ctx)
	}
	if err == nil {
		who.Address = commandLine
		who.Scope, err = a.app.Loader.Rows.Below(ctx, who.Scope)
	}
	return who, err
}

func (a *cli) logInByPassword(ctx context.Context) (access.Identity, error) {
	password, err := a.readPassword()
	if err != nil {
		return access.Identity{}, err
	}
	user, err := new(access.Authenticator).Verify(ctx, a.project, a.stores.Control, a.as, password, commandLine)
	if unanswered, is := errors.AsType[access.Unanswered](err); is {
		err = unanswered.Cause // there is no log to look in
	}
	if err != nil {
		return access.Identity{}, err
	}
	return access.IdentityOf(user), nil
}

func (a *cli) readPassword() (string, error) {
	if keyboard, is := a.stdin.(*os.File); is && term.IsTerminal(int(keyboard.Fd())) {
		_, _ = fmt.Fprint(a.stderr, a.reword(message.Text("approval.password_prompt")), " ")
		defer a.notice("")
		typed, err := term.ReadPassword(int(keyboard.Fd()))
		return string(typed), err
	}
	line, _ := bufio.NewReader(a.stdin).ReadString('\n') // the last line may have no end
	if line = strings.TrimRight(line, "\r\n"); line == "" {
		return "", project.Usage("access.no_password_on_stdin")
	}
	return line, nil
}
