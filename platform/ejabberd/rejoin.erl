% After a cut between the nodes, each goes on alone and Mnesia never merges them again. So the node
% that joined ends itself when it finds the other one running apart, and its restart rejoins.
Other = list_to_atom("ejabberd@" ++ os:getenv("XMPP_JOIN")),
Apart = fun() ->
    mnesia:system_info(is_running) =:= yes
        andalso lists:member(Other, mnesia:system_info(db_nodes))
        andalso not lists:member(Other, mnesia:system_info(running_db_nodes))
        andalso rpc:call(Other, mnesia, system_info, [is_running], 2000) =:= yes
end,
spawn(fun Watch() ->
    Before = (catch Apart()),
    timer:sleep(2000),
    case {Before, catch Apart()} of
        {true, true} -> erlang:halt(1);
        _ -> Watch()
    end
end).
